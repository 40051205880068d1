#include "base/error.hpp"
#include "capture/capture_file.hpp"
#include "capture/container.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace warpgauge;
  const std::string_view input(data, size);
  try {
    // Text is taken as the records themselves, since no mutation of a whole file gets past its checksum.
    decode_capture(has_container_magic(input) ? std::string(input) : pack_records(input, capture_format_version), "x");
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
