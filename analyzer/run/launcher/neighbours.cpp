#include "run/launcher/neighbours.hpp"

#include <dlfcn.h>

namespace warpgauge {
namespace {

// NVML comes with the driver, but its header does not come with every toolkit. Its calls return 0 for success.
struct Nvml {
  Nvml() {
    void* library = dlopen("libnvidia-ml.so.1", RTLD_LAZY);
    if (library == nullptr) return;
    const auto find = [library]<class Function>(Function*& function, const char* name) {
      function = reinterpret_cast<Function*>(dlsym(library, name));
      return function != nullptr;
    };
    int (*init)() = nullptr;
    started = find(init, "nvmlInit_v2") && find(device_by_uuid, "nvmlDeviceGetHandleByUUID") &&
              find(processes, "nvmlDeviceGetComputeRunningProcesses_v3") && init() == 0;
  }

  int (*device_by_uuid)(const char* uuid, void** device) = nullptr;
  int (*processes)(void* device, unsigned* count, void* list) = nullptr;
  bool started = false;
};

const Nvml& loaded_nvml() {
  static const Nvml nvml;
  return nvml;
}

}  // namespace

void load_nvml() { loaded_nvml(); }

bool gpu_is_shared(const std::string& uuid, unsigned our_processes) {
  constexpr int needs_more_room = 7;
  const Nvml& nvml = loaded_nvml();
  void* device = nullptr;
  if (!nvml.started || nvml.device_by_uuid(uuid.c_str(), &device) != 0) return false;
  unsigned count = 0;
  const int result = nvml.processes(device, &count, nullptr);
  return (result == 0 || result == needs_more_room) && count > our_processes;
}

}  // namespace warpgauge
