// The driver's memory. It lies in this process, and each allocation has pages of its own.

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <memory>
#include <span>

#include "driver.hpp"

namespace stand_in {
namespace {

constexpr std::size_t gpu_page = std::size_t{2} << 20U;

enum class Kind { plain, pool, managed, pinned, global, mapped };
struct Allocation {
  std::span<char> bytes;
  CUcontext context;
  Kind kind;
  std::shared_ptr<void> mapping{}, exported{};
  bool is_private = false;
};
using Memory = std::map<CUdeviceptr, Allocation>;

Allocation* allocation_at(CUdeviceptr address) {
  const auto next = the<Memory>().upper_bound(address);
  return next == the<Memory>().begin() || address >= std::prev(next)->first + std::prev(next)->second.bytes.size()
             ? nullptr
             : &std::prev(next)->second;
}

std::shared_ptr<void> map_bytes(std::size_t size, int flags, int file = -1) {
  void* const start = mmap(nullptr, size, PROT_READ | PROT_WRITE, flags | MAP_NORESERVE, file, 0);
  if (start == MAP_FAILED) crash("no memory");
  return {start, [size](void* bytes) { munmap(bytes, size); }};
}

// A collector that comes late looks for earlier memory in the shared mappings, which are those of /dev/zero.
CUdeviceptr add_allocation(std::size_t size, Kind kind, bool is_shared, std::size_t offset = 0) {
  auto mapping = map_bytes(offset + size + 2 * gpu_page, (is_shared ? MAP_SHARED : MAP_PRIVATE) | MAP_ANONYMOUS);
  const CUdeviceptr address =
      (reinterpret_cast<CUdeviceptr>(mapping.get()) + gpu_page - 1) / gpu_page * gpu_page + offset;
  the<Memory>()[address] = {{reinterpret_cast<char*>(address), size},
                            kind == Kind::pool ? nullptr : current_context(),
                            kind,
                            std::move(mapping),
                            nullptr,
                            !is_shared};
  return address;
}

CUresult allocate(CUdeviceptr* address, std::size_t size, Kind kind) {
  const std::lock_guard lock(state_mutex());
  if (current_context() == nullptr) return CUDA_ERROR_INVALID_CONTEXT;
  const std::string slot = setting("STAND_IN_SLOT");
  *address = slot.empty() ? add_allocation(size, kind, kind == Kind::pinned)
                          : add_allocation(size, kind, true, 4 * gpu_page + 512 * std::stoul(slot));
  return CUDA_SUCCESS;
}

CUresult release(CUdeviceptr address) {
  if (locked([&] { return the<Memory>().erase(address); }) == 0) crash("a free of what is not allocated");
  return CUDA_SUCCESS;
}

// Zeros whole pages of our own by dropping them, which is much quicker than writing them.
void fill(CUdeviceptr address, unsigned char value, std::size_t size) {
  static const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  char* const start = device_bytes(address, size);
  const std::size_t head = std::min<std::size_t>(size, (page - address % page) % page);
  std::size_t dropped = value == 0 && allocation_at(address)->is_private ? (size - head) / page * page : 0;
  if (dropped > 0 && madvise(start + head, dropped, MADV_DONTNEED) != 0) dropped = 0;
  std::memset(start, value, head);
  std::memset(start + head + dropped, value, size - head - dropped);
}

CUresult copy(void* to, const void* from, std::size_t size) {
  std::memmove(to, from, size);
  return CUDA_SUCCESS;
}

struct IpcHandle {
  pid_t process;
  int file;
  std::size_t size;
};

}  // namespace

char* device_bytes(CUdeviceptr address, std::size_t size) {
  const Allocation* found = allocation_at(address);
  if (found == nullptr || address + size > reinterpret_cast<CUdeviceptr>(found->bytes.data()) + found->bytes.size())
    crash("an access outside every allocation");
  return reinterpret_cast<char*>(address);
}

CUdeviceptr allocate_global(std::size_t size) {
  return add_allocation(size, Kind::global, setting("STAND_IN_HIDDEN_GLOBALS").empty());
}

void free_global(CUdeviceptr address) { the<Memory>().erase(address); }

void free_memory_of(CUcontext context) {
  std::erase_if(the<Memory>(), [context](const auto& entry) { return entry.second.context == context; });
}

}  // namespace stand_in

using namespace stand_in;

CUresult cuMemAlloc(CUdeviceptr* address, size_t size) {
  const cuMemAlloc_v2_params params{address, size};
  WITH_CALLBACKS(params, nullptr, { return allocate(address, size, Kind::plain); });
}

CUresult cuMemAllocManaged(CUdeviceptr* address, size_t size, unsigned flags) {
  const cuMemAllocManaged_params params{address, size, flags};
  WITH_CALLBACKS(params, nullptr, { return allocate(address, size, Kind::managed); });
}

CUresult cuMemAllocHost(void** address, size_t size) {
  const cuMemAllocHost_v2_params params{address, size};
  WITH_CALLBACKS(params, nullptr, { return allocate(reinterpret_cast<CUdeviceptr*>(address), size, Kind::pinned); });
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr* address, void* host, unsigned /*flags*/) {
  *address = reinterpret_cast<CUdeviceptr>(host);
  return CUDA_SUCCESS;
}

CUresult cuMemAllocAsync(CUdeviceptr* address, size_t size, CUstream stream) {
  const cuMemAllocAsync_params params{address, size, stream};
  WITH_CALLBACKS(params, nullptr, { return allocate(address, size, Kind::pool); });
}

CUresult cuMemAddressReserve(CUdeviceptr* address, size_t size, size_t alignment, CUdeviceptr wanted,
                             unsigned long long flags) {
  if (wanted >> 40U == 0x41) return CUDA_ERROR_NOT_SUPPORTED;  // the collector would map one page many times
  const cuMemAddressReserve_params params{address, size, alignment, wanted, flags};
  WITH_CALLBACKS(params, nullptr, {
    *address = reinterpret_cast<CUdeviceptr>(mmap(reinterpret_cast<void*>(wanted), size, PROT_READ | PROT_WRITE,
                                                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
    return CUDA_SUCCESS;
  });
}

CUresult cuMemCreate(CUmemGenericAllocationHandle* handle, size_t /*size*/, const CUmemAllocationProp* /*properties*/,
                     unsigned long long /*flags*/) {
  *handle = 1;
  return setting("STAND_IN_FULL").empty() ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuMemMap(CUdeviceptr address, size_t size, size_t offset, CUmemGenericAllocationHandle handle,
                  unsigned long long flags) {
  const cuMemMap_params params{address, size, offset, handle, flags};
  WITH_CALLBACKS(params, nullptr, {
    locked([&] {
      the<Memory>()[address] = {
          {reinterpret_cast<char*>(address), size}, nullptr, Kind::mapped, nullptr, nullptr, true};
    });
    return CUDA_SUCCESS;
  });
}

CUresult cuMemUnmap(CUdeviceptr address, size_t size) {
  madvise(reinterpret_cast<void*>(address), size, MADV_DONTNEED);
  return release(address);
}

CUresult cuMemRelease(CUmemGenericAllocationHandle /*handle*/) { return CUDA_SUCCESS; }

CUresult cuMemAddressFree(CUdeviceptr address, size_t size) {
  munmap(reinterpret_cast<void*>(address), size);
  return CUDA_SUCCESS;
}

// The other process gets the content of this moment, which is all that the runner needs.
CUresult cuIpcGetMemHandle(CUipcMemHandle* handle, CUdeviceptr address) {
  DRIVER_ENTRY;
  Allocation& shared = the<Memory>().at(address);
  const IpcHandle ours{getpid(), memfd_create("stand-in", MFD_CLOEXEC), shared.bytes.size()};
  shared.exported = {nullptr, [file = ours.file](void*) { close(file); }};
  if (ftruncate(ours.file, static_cast<off_t>(ours.size)) != 0) crash("no memory");
  for_each_block_with_data({shared.bytes.data(), ours.size}, [&ours](std::size_t offset, std::string_view block) {
    if (pwrite(ours.file, block.data(), block.size(), static_cast<off_t>(offset)) < 0) crash("no memory");
  });
  std::memcpy(handle, &ours, sizeof ours);
  return CUDA_SUCCESS;
}

CUresult cuIpcOpenMemHandle(CUdeviceptr* address, CUipcMemHandle handle, unsigned /*flags*/) {
  DRIVER_ENTRY;
  IpcHandle theirs{};
  std::memcpy(&theirs, &handle, sizeof theirs);
  const std::string path = "/proc/" + std::to_string(theirs.process) + "/fd/" + std::to_string(theirs.file);
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return CUDA_ERROR_INVALID_HANDLE;
  auto mapping = map_bytes(theirs.size, MAP_PRIVATE, file);
  close(file);
  *address = reinterpret_cast<CUdeviceptr>(mapping.get());
  the<Memory>()[*address] = {{static_cast<char*>(mapping.get()), theirs.size}, nullptr, Kind::mapped, mapping};
  return CUDA_SUCCESS;
}

CUresult cuIpcCloseMemHandle(CUdeviceptr address) { return release(address); }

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
  *free = *total = std::size_t{1030} << 20U;
  return CUDA_SUCCESS;
}

CUresult cuPointerSetAttribute(const void* value, CUpointer_attribute attribute, CUdeviceptr address) {
  const cuPointerSetAttribute_params params{value, attribute, address};
  WITH_CALLBACKS(params, nullptr, { return CUDA_SUCCESS; });
}

CUresult cuPointerGetAttribute(void* data, CUpointer_attribute attribute, CUdeviceptr address) {
  const std::lock_guard lock(state_mutex());
  if (attribute != CU_POINTER_ATTRIBUTE_MEMORY_TYPE || !the<Memory>().contains(address))
    return CUDA_ERROR_INVALID_VALUE;
  *static_cast<unsigned*>(data) = CU_MEMORYTYPE_DEVICE;
  return CUDA_SUCCESS;
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* attributes, void** data, CUdeviceptr address) {
  const std::lock_guard lock(state_mutex());
  if (allocation_at(address) == nullptr) return CUDA_SUCCESS;
  const Allocation& allocation = *allocation_at(address);
  const auto base = reinterpret_cast<CUdeviceptr>(allocation.bytes.data());
  const std::map<CUpointer_attribute, std::uint64_t> words{
      {CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, base},
      {CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR, base},
      {CU_POINTER_ATTRIBUTE_RANGE_SIZE, allocation.bytes.size()},
      {CU_POINTER_ATTRIBUTE_MAPPING_SIZE, allocation.bytes.size()},
      {CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE, allocation.kind == Kind::pool ? 1 : 0},
      {CU_POINTER_ATTRIBUTE_CONTEXT, reinterpret_cast<std::uint64_t>(allocation.context)}};
  for (unsigned i = 0; i < count; ++i) {
    if (attributes[i] == CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
      *static_cast<unsigned*>(data[i]) = allocation.kind == Kind::pinned ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
    if (attributes[i] == CU_POINTER_ATTRIBUTE_IS_MANAGED)
      *static_cast<unsigned*>(data[i]) = allocation.kind == Kind::managed ? 1 : 0;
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
