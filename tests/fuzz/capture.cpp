#include "analysis/kernel/report.hpp"
#include "base/error.hpp"
#include "capture/capture_file.hpp"
#include "capture/container.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace warpgauge;
  const std::string_view input(data, size);
  try {
    // Text is taken as the records themselves, since no mutation of a whole file gets past its checksum.
    const Capture capture = decode_capture(
        has_container_magic(input) ? std::string(input) : pack_records(input, capture_format_version), "x");
    static const Catalog catalog = Catalog::load();
    const Report report(catalog, capture, {.all_rules = true});
    for (const LaunchReport& launch : report.launches) {
      if (!launch.source) continue;
      for (const auto& entry : launch.source->active_rows)
        std::ignore = launch.source->blame(entry.first, "long_scoreboard");
    }
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
