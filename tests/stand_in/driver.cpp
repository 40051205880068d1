// The driver's devices, contexts and events. Work is done at once, on the calling thread.

#include "driver.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <utility>

namespace stand_in {
namespace {

struct Driver {
  CUcontext primary = nullptr;
  unsigned long long contexts_made = 0;
};

// Plain data, since calls also come after a thread's objects are destroyed.
thread_local std::array<CUcontext, 8> context_stack;
thread_local std::size_t context_depth = 0;

}  // namespace

CUcontext current_context() { return context_depth > 0 ? context_stack.at(context_depth - 1) : nullptr; }

}  // namespace stand_in

using namespace stand_in;

CUresult cuInit(unsigned /*flags*/) {
  static const pid_t starter = getpid();
  if (getpid() != starter) return CUDA_ERROR_NOT_INITIALIZED;  // forked after CUDA had started
  static std::once_flag once;
  std::call_once(once, [] {
    const std::string injected = setting("CUDA_INJECTION64_PATH");
    if (injected.empty()) return;
    void* library = dlopen(injected.c_str(), RTLD_NOW);
    if (library == nullptr) crash(dlerror());
    reinterpret_cast<int (*)()>(dlsym(library, "InitializeInjection"))();
  });
  return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int* version) {
  DRIVER_ENTRY;
  *version = setting("STAND_IN_CUPTI") == "12" ? 12060 : 13000;
  return CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult /*error*/, const char** name) {
  *name = "CUDA_ERROR_OF_THE_STAND_IN";
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int* count) {
  *count = 1;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char* name, int length, CUdevice /*device*/) {
  DRIVER_ENTRY;
  std::strncpy(name, "Stand-in, not a GPU", static_cast<std::size_t>(length));
  return CUDA_SUCCESS;
}

// Tests give their devices different names, so that they do not queue for the counters.
CUresult cuDeviceGetUuid_v2(CUuuid* uuid, CUdevice /*device*/) {
  DRIVER_ENTRY;
  *uuid = {};
  const std::string number = setting("STAND_IN_DEVICE");
  std::copy_n(number.begin(), std::min(number.size(), sizeof uuid->bytes), uuid->bytes);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice /*device*/) {
  DRIVER_ENTRY;
  const std::map<CUdevice_attribute, int> facts{
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, setting("STAND_IN_AMPERE").empty() ? 9 : 8},
      {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 1},
      {CU_DEVICE_ATTRIBUTE_WARP_SIZE, 32},
      {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1024},
      {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, 2048},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR, 32},
      {CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR, 65536},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, 65536},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 65536},
      {CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, 1000000},
      {CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, 64},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, setting("STAND_IN_EXCLUSIVE").empty() ? 0 : CU_COMPUTEMODE_EXCLUSIVE_PROCESS},
      {CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, setting("STAND_IN_PAGEABLE").empty() ? 0 : 1},
      {CU_DEVICE_ATTRIBUTE_CLOCK_RATE, 1000000}};
  *value = facts.contains(attribute) ? facts.at(attribute) : 0;
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  const cuDevicePrimaryCtxRetain_params params{context, device};
  WITH_CALLBACKS(params, nullptr, {
    const bool fresh = locked([&] {
      CUcontext& primary = the<Driver>().primary;
      if (primary == nullptr) primary = new CUctx_st{0, false};
      *context = primary;
      if (!primary->alive) primary->id = ++the<Driver>().contexts_made;
      return !std::exchange(primary->alive, true);
    });
    if (fresh) announce_resource(CUPTI_CBID_RESOURCE_CONTEXT_CREATED, *context);
    return CUDA_SUCCESS;
  });
}

// As in the real driver, the next context has the same handle.
CUresult cuDevicePrimaryCtxReset(CUdevice device) {
  const cuDevicePrimaryCtxReset_v2_params params{device};
  WITH_CALLBACKS(params, nullptr, {
    CUcontext context = locked([] { return the<Driver>().primary; });
    announce_resource(CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING, context);
    const std::lock_guard lock(state_mutex());
    profilers_lose_context(context);
    free_memory_of(context);
    context->alive = false;
    return CUDA_SUCCESS;
  });
}

CUresult cuCtxPushCurrent(CUcontext context) {
  const cuCtxPushCurrent_v2_params params{context};
  WITH_CALLBACKS(params, nullptr, {
    context_stack.at(context_depth++) = context;
    return CUDA_SUCCESS;
  });
}

CUresult cuCtxPopCurrent(CUcontext* context) {
  *context = context_stack.at(--context_depth);
  return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext* context) {
  DRIVER_ENTRY;
  *context = current_context();
  return the<Driver>().primary != nullptr ? CUDA_SUCCESS : CUDA_ERROR_NOT_INITIALIZED;
}

CUresult cuCtxGetDevice(CUdevice* device) {
  DRIVER_ENTRY;
  *device = 0;
  return current_context() != nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
}

CUresult cuCtxGetId(CUcontext context, unsigned long long* id) {
  DRIVER_ENTRY;
  *id = context->id;
  return CUDA_SUCCESS;
}

CUresult cuCtxGetLimit(size_t* /*value*/, CUlimit /*limit*/) { return CUDA_ERROR_UNSUPPORTED_LIMIT; }

CUresult cuCtxSynchronize() {
  DRIVER_ENTRY;
  return synchronise();
}

CUresult cuEventCreate(CUevent* event, unsigned /*flags*/) {
  DRIVER_ENTRY;
  *event = reinterpret_cast<CUevent>(&the<Driver>());
  return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent /*event*/) { return CUDA_SUCCESS; }

CUresult cuEventRecord(CUevent /*event*/, CUstream /*stream*/) {
  DRIVER_ENTRY;
  return CUDA_SUCCESS;
}

CUresult cuCtxRecordEvent(CUcontext context, CUevent /*event*/) {
  DRIVER_ENTRY;
  return context->alive ? synchronise() : CUDA_ERROR_CONTEXT_IS_DESTROYED;
}

CUresult cuEventQuery(CUevent /*event*/) {
  DRIVER_ENTRY;
  return CUDA_SUCCESS;
}

// A header names only one of the two versions.
#undef cuEventElapsedTime
extern "C" CUresult cuEventElapsedTime(float* milliseconds, CUevent /*start*/, CUevent /*end*/) {
  DRIVER_ENTRY;
  *milliseconds = 0.02F + static_cast<float>(kernel_milliseconds());
  return CUDA_SUCCESS;
}

extern "C" CUresult cuEventElapsedTime_v2(float* milliseconds, CUevent start, CUevent end) {  // NOLINT(*-naming)
  DRIVER_ENTRY;
  if (setting("STAND_IN_CUPTI") == "12") crash("a driver of 12.6 lacks cuEventElapsedTime_v2");
  return cuEventElapsedTime(milliseconds, start, end);
}
