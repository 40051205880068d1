#include "sass/cubin.hpp"

#include "base/error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace warpgauge;
  try {
    const Cubin cubin({data, size});
    for (const auto& entry : cubin.functions) control_bits(entry.second.code, 0);
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
