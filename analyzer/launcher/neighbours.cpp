#include "launcher/neighbours.hpp"

#include <dlfcn.h>

namespace warpgauge {
namespace {

// NVML comes with the driver, but its header does not come with every toolkit. Its calls return 0 for success.
template <class... Arguments>
int call_nvml(const char* name, Arguments... arguments) {
  static void* const library = dlopen("libnvidia-ml.so.1", RTLD_LAZY);
  void* address = library != nullptr ? dlsym(library, name) : nullptr;
  return address != nullptr ? reinterpret_cast<int (*)(Arguments...)>(address)(arguments...) : -1;
}

}  // namespace

bool gpu_is_shared(const std::string& uuid) {
  constexpr int needs_more_room = 7;
  static const bool started = call_nvml("nvmlInit_v2") == 0;
  void* device = nullptr;
  if (!started || call_nvml("nvmlDeviceGetHandleByUUID", uuid.c_str(), &device) != 0) return false;
  unsigned count = 0;
  const int result = call_nvml("nvmlDeviceGetComputeRunningProcesses_v3", device, &count, static_cast<void*>(nullptr));
  return (result == 0 || result == needs_more_room) && count > 1;
}

}  // namespace warpgauge
