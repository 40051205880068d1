#include "capture/kernel_name.hpp"

#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const warpgauge::KernelName name(std::string(data, size));
  if (name.brief.size() > 80) std::abort();
  return 0;
}
