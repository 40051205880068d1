// The driver's devices, contexts, memory and events. Work is done at once, on the calling thread.

#include "driver.hpp"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <map>
#include <memory>
#include <span>
#include <utility>

namespace stand_in {
namespace {

struct Free {
  void operator()(char* bytes) const { std::free(bytes); }
};
struct Allocation {
  std::span<char> bytes;
  CUcontext context;
  std::unique_ptr<char, Free> owned{};
};
struct Driver {
  CUcontext primary = nullptr;
  unsigned long long contexts_made = 0;
  std::map<CUdeviceptr, Allocation> memory;
};

// Plain data, since calls also come after a thread's objects are destroyed.
thread_local std::array<CUcontext, 8> context_stack;
thread_local std::size_t context_depth = 0;

CUresult allocate(CUdeviceptr* address, std::size_t size, bool outlives_context = false) {
  const std::lock_guard lock(state_mutex());
  if (current_context() == nullptr) return CUDA_ERROR_INVALID_CONTEXT;
  if (const std::string slot = setting("STAND_IN_SLOT"); !slot.empty()) {
    constexpr std::size_t reserved = std::size_t{16} << 20U;
    auto* range =
        static_cast<char*>(mmap(nullptr, reserved, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
    const std::span bytes(range + reserved / 2 + 512 * std::stoul(slot), size);
    the<Driver>().memory[*address = reinterpret_cast<CUdeviceptr>(bytes.data())] = {bytes, current_context()};
    return CUDA_SUCCESS;
  }
  // calloc leaves the pages untouched, and the collector uses little of its large buffers.
  std::unique_ptr<char, Free> bytes(static_cast<char*>(std::calloc(size, 1)));
  if (!bytes) return CUDA_ERROR_OUT_OF_MEMORY;
  *address = reinterpret_cast<CUdeviceptr>(bytes.get());
  the<Driver>().memory[*address] = {
      {bytes.get(), size}, outlives_context ? nullptr : current_context(), std::move(bytes)};
  return CUDA_SUCCESS;
}

CUresult release(CUdeviceptr address) {
  if (locked([&] { return the<Driver>().memory.erase(address); }) == 0) crash("a free of what is not allocated");
  return CUDA_SUCCESS;
}

// Zeros whole pages of our own by dropping them, which is much quicker than writing them.
void fill(CUdeviceptr address, unsigned char value, std::size_t size) {
  static const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  char* const start = device_bytes(address, size);
  const bool is_private = std::prev(the<Driver>().memory.upper_bound(address))->second.owned != nullptr;
  const std::size_t head = std::min<std::size_t>(size, (page - address % page) % page);
  std::size_t dropped = value == 0 && is_private ? (size - head) / page * page : 0;
  if (dropped > 0 && madvise(start + head, dropped, MADV_DONTNEED) != 0) dropped = 0;
  std::memset(start, value, head);
  std::memset(start + head + dropped, value, size - head - dropped);
}

CUresult copy(void* to, const void* from, std::size_t size) {
  std::memmove(to, from, size);
  return CUDA_SUCCESS;
}

}  // namespace

CUcontext current_context() { return context_depth > 0 ? context_stack.at(context_depth - 1) : nullptr; }

char* device_bytes(CUdeviceptr address, std::size_t size) {
  const auto& memory = the<Driver>().memory;
  const auto next = memory.upper_bound(address);
  if (next == memory.begin() || address + size > std::prev(next)->first + std::prev(next)->second.bytes.size())
    crash("an access outside every allocation");
  return reinterpret_cast<char*>(address);
}

// In a mapping of /dev/zero, where a collector that comes late looks for earlier memory.
CUdeviceptr allocate_global(std::size_t size) {
  const int sharing = setting("STAND_IN_HIDDEN_GLOBALS").empty() ? MAP_SHARED : MAP_PRIVATE;
  auto* bytes = static_cast<char*>(mmap(nullptr, size, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS, -1, 0));
  const auto address = reinterpret_cast<CUdeviceptr>(bytes);
  the<Driver>().memory[address] = {{bytes, size}, current_context()};
  return address;
}

void free_global(CUdeviceptr address, std::size_t size) {
  the<Driver>().memory.erase(address);
  munmap(reinterpret_cast<void*>(address), size);
}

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
    std::erase_if(the<Driver>().memory, [context](const auto& entry) { return entry.second.context == context; });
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

CUresult cuCtxSynchronize() {
  DRIVER_ENTRY;
  return synchronise();
}

CUresult cuMemAlloc(CUdeviceptr* address, size_t size) {
  const cuMemAlloc_v2_params params{address, size};
  WITH_CALLBACKS(params, nullptr, { return allocate(address, size); });
}

CUresult cuMemAllocManaged(CUdeviceptr* address, size_t size, unsigned flags) {
  const cuMemAllocManaged_params params{address, size, flags};
  WITH_CALLBACKS(params, nullptr, { return allocate(address, size); });
}

CUresult cuMemAllocHost(void** address, size_t size) {
  const cuMemAllocHost_v2_params params{address, size};
  WITH_CALLBACKS(params, nullptr, { return allocate(reinterpret_cast<CUdeviceptr*>(address), size); });
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr* address, void* host, unsigned /*flags*/) {
  *address = reinterpret_cast<CUdeviceptr>(host);
  return CUDA_SUCCESS;
}

CUresult cuMemAllocAsync(CUdeviceptr* address, size_t size, CUstream stream) {
  const cuMemAllocAsync_params params{address, size, stream};
  WITH_CALLBACKS(params, nullptr, { return allocate(address, size, true); });
}

CUresult cuMemAddressReserve(CUdeviceptr* address, size_t size, size_t alignment, CUdeviceptr wanted,
                             unsigned long long flags) {
  const cuMemAddressReserve_params params{address, size, alignment, wanted, flags};
  WITH_CALLBACKS(params, nullptr, {
    *address = reinterpret_cast<CUdeviceptr>(mmap(reinterpret_cast<void*>(wanted), size, PROT_READ | PROT_WRITE,
                                                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
    return CUDA_SUCCESS;
  });
}

CUresult cuMemCreate(CUmemGenericAllocationHandle* handle, size_t /*size*/, const CUmemAllocationProp* /*properties*/,
                     unsigned long long /*flags*/) {
  // Only for the runner: the collector would map one page many times, which is not acted out.
  if (Dl_info caller{};
      dladdr(__builtin_return_address(0), &caller) == 0 || !std::string_view(caller.dli_fname).ends_with("runner"))
    return CUDA_ERROR_NOT_SUPPORTED;
  *handle = 1;
  return setting("STAND_IN_FULL").empty() ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuMemMap(CUdeviceptr address, size_t size, size_t offset, CUmemGenericAllocationHandle handle,
                  unsigned long long flags) {
  const cuMemMap_params params{address, size, offset, handle, flags};
  WITH_CALLBACKS(params, nullptr, {
    locked([&] { the<Driver>().memory[address] = {{reinterpret_cast<char*>(address), size}, nullptr}; });
    return CUDA_SUCCESS;
  });
}

CUresult cuMemSetAccess(CUdeviceptr /*address*/, size_t /*size*/, const CUmemAccessDesc* /*access*/, size_t /*count*/) {
  return CUDA_SUCCESS;
}

CUresult cuMemGetAccess(unsigned long long* access, const CUmemLocation* /*location*/, CUdeviceptr /*address*/) {
  *access = CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
  return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr address) {
  const cuMemFree_v2_params params{address};
  WITH_CALLBACKS(params, nullptr, { return release(address); });
}

CUresult cuMemFreeHost(void* address) {
  const cuMemFreeHost_params params{address};
  WITH_CALLBACKS(params, nullptr, { return release(reinterpret_cast<CUdeviceptr>(address)); });
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream) {
  const cuMemFreeAsync_params params{address, stream};
  WITH_CALLBACKS(params, nullptr, { return release(address); });
}

// A little more than the collector leaves alone, so that its buffers stay small.
CUresult cuMemGetInfo(size_t* free, size_t* total) {
  DRIVER_ENTRY;
  *free = *total = std::size_t{1025} << 20U;
  return CUDA_SUCCESS;
}

CUresult cuPointerGetAttribute(void* data, CUpointer_attribute attribute, CUdeviceptr address) {
  const std::lock_guard lock(state_mutex());
  if (attribute != CU_POINTER_ATTRIBUTE_MEMORY_TYPE || !the<Driver>().memory.contains(address))
    return CUDA_ERROR_INVALID_VALUE;
  *static_cast<unsigned*>(data) = CU_MEMORYTYPE_DEVICE;
  return CUDA_SUCCESS;
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* attributes, void** data, CUdeviceptr address) {
  const std::lock_guard lock(state_mutex());
  const auto& memory = the<Driver>().memory;
  const auto next = memory.upper_bound(address);
  if (next == memory.begin() || address >= std::prev(next)->first + std::prev(next)->second.bytes.size())
    return CUDA_SUCCESS;
  const auto& [base, allocation] = *std::prev(next);
  const std::map<CUpointer_attribute, std::uint64_t> words{
      {CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, base},
      {CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR, base},
      {CU_POINTER_ATTRIBUTE_RANGE_SIZE, allocation.bytes.size()},
      {CU_POINTER_ATTRIBUTE_MAPPING_SIZE, allocation.bytes.size()},
      {CU_POINTER_ATTRIBUTE_CONTEXT, reinterpret_cast<std::uint64_t>(allocation.context)}};
  for (unsigned i = 0; i < count; ++i) {
    if (attributes[i] == CU_POINTER_ATTRIBUTE_MEMORY_TYPE) *static_cast<unsigned*>(data[i]) = CU_MEMORYTYPE_DEVICE;
    if (words.contains(attributes[i])) std::memcpy(data[i], &words.at(attributes[i]), sizeof(std::uint64_t));
  }
  return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void* from, size_t size) {
  const cuMemcpyHtoD_v2_params params{to, from, size};
  WITH_CALLBACKS(params, nullptr, {
    const std::lock_guard lock(state_mutex());
    trace_copy(size, CUPTI_ACTIVITY_MEMCPY_KIND_HTOD);
    return copy(device_bytes(to, size), from, size);
  });
}

CUresult cuMemcpyDtoH(void* to, CUdeviceptr from, size_t size) {
  const cuMemcpyDtoH_v2_params params{to, from, size};
  WITH_CALLBACKS(params, nullptr, {
    const std::lock_guard lock(state_mutex());
    trace_copy(size, CUPTI_ACTIVITY_MEMCPY_KIND_DTOH);
    return copy(to, device_bytes(from, size), size);
  });
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t size, CUstream /*stream*/) {
  DRIVER_ENTRY;
  return copy(device_bytes(to, size), from, size);
}

CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t size, CUstream /*stream*/) {
  DRIVER_ENTRY;
  return copy(to, device_bytes(from, size), size);
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream /*stream*/) {
  DRIVER_ENTRY;
  return copy(device_bytes(to, size), device_bytes(from, size), size);
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t size, CUstream /*stream*/) {
  DRIVER_ENTRY;
  fill(to, value, size);
  return CUDA_SUCCESS;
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
