#include <cupti.h>

#include "collect/cupti/tracking/hooks.hpp"

namespace warpgauge {
namespace {

using Origin = MemoryMap::Origin;
using HandleUse = MemoryMap::HandleUse;

constexpr const char* imported = "another process's memory (IPC)";
constexpr const char* external = "memory of a graphics API";

// Hooks a call whose parameter block is `P`.
template <class P, class Action>
void after(Hook& hook, Action action) {
  hook.succeeded = [action](const Call& call) { action(call.as<P>(), call); };
}

// Releases our memory before an allocation that might fail because of it. Asking the driver what is free costs more
// than a small allocation, so the last answer is kept in `known_room`.
template <class P, class Size>
void make_room(Hook& hook, ProcessState& process, Size size_of) {
  hook.also_releases = [&process, size_of](const Call& call) -> unsigned {
    constexpr std::size_t margin = std::size_t{1} << 30U;
    const std::size_t size = size_of(call.as<P>());
    // Twice its size allows for the driver's rounding.
    if (size < margin && (process.known_room -= static_cast<std::int64_t>(2 * size + 1024)) >= 0) return 0;
    std::size_t free = 0;
    std::size_t total = 0;
    const bool fits = CU_TRY(cuMemGetInfo, &free, &total) == CUDA_SUCCESS && free > margin && size < free - margin;
    process.known_room = fits ? margin / 4 : 0;
    return fits ? 0 : all_but_contexts | held_runner;
  };
}

// On entry: by the time that the call returns, another thread may have been given the same address.
template <class P, class Action>
void before_release(Hook& hook, Action action) {
  hook.releases = held_launches;
  hook.entering = [action](const Call& call) { action(call.as<P>(), call); };
}

void add_device_memory(Hooks& hooks, ProcessState& process) {
  MemoryMap& memory = process.memory;
  const auto by_size = [](const auto& p) { return p.bytesize; };
  make_room<cuMemAlloc_v2_params>(hooks["cuMemAlloc_v2"], process, by_size);
  after<cuMemAlloc_v2_params>(hooks["cuMemAlloc_v2"], [&memory](const auto& p, const Call& call) {
    memory.add(*p.dptr, {p.bytesize, Origin::plain, call.context});
  });
  make_room<cuMemAllocPitch_v2_params>(hooks["cuMemAllocPitch_v2"], process,
                                       [](const auto& p) { return p.WidthInBytes * p.Height; });
  after<cuMemAllocPitch_v2_params>(hooks["cuMemAllocPitch_v2"], [&memory](const auto& p, const Call& call) {
    memory.add(*p.dptr, {*p.pPitch * p.Height, Origin::plain, call.context});
  });
  make_room<cuMemAllocManaged_params>(hooks["cuMemAllocManaged"], process, by_size);
  after<cuMemAllocManaged_params>(hooks["cuMemAllocManaged"], [&memory](const auto& p, const Call& call) {
    memory.add(*p.dptr, {p.bytesize, Origin::managed, call.context});
  });
  before_release<cuMemFree_v2_params>(hooks["cuMemFree_v2"],
                                      [&memory](const auto& p, const Call&) { memory.remove(p.dptr); });

  // During capture these calls only add nodes to a graph.
  const auto from_pool = [&memory](const auto& p, const Call& call) {
    if (!is_capturing(call.stream(p.hStream))) memory.add(*p.dptr, {p.bytesize, Origin::pool});
  };
  make_room<cuMemAllocAsync_params>(hooks["cuMemAllocAsync"], process, by_size);
  after<cuMemAllocAsync_params>(hooks["cuMemAllocAsync"], from_pool);
  make_room<cuMemAllocFromPoolAsync_params>(hooks["cuMemAllocFromPoolAsync"], process, by_size);
  after<cuMemAllocFromPoolAsync_params>(hooks["cuMemAllocFromPoolAsync"], from_pool);
  before_release<cuMemFreeAsync_params>(hooks["cuMemFreeAsync"], [&memory](const auto& p, const Call& call) {
    if (!is_capturing(call.stream(p.hStream))) memory.remove(p.dptr);
  });
}

void add_mappings(Hooks& hooks, ProcessState& process) {
  MemoryMap& memory = process.memory;
  make_room<cuMemCreate_params>(hooks["cuMemCreate"], process, [](const auto& p) { return p.size; });
  after<cuMemCreate_params>(hooks["cuMemCreate"], [&memory](const auto& p, const Call&) {
    memory.set_handle_use(*p.handle, HandleUse::own);
  });
  after<cuMemAddressReserve_params>(hooks["cuMemAddressReserve"], [&memory](const auto& p, const Call&) {
    memory.reserve({*p.ptr, p.size});
  });
  before_release<cuMemAddressFree_params>(hooks["cuMemAddressFree"],
                                          [&memory](const auto& p, const Call&) { memory.unreserve(p.ptr); });
  // A new mapping may be a second view of memory that a deferred launch has saved.
  hooks["cuMemMap"].releases = held_launches;
  after<cuMemMap_params>(hooks["cuMemMap"], [&memory](const auto& p, const Call&) {
    memory.add(p.ptr, {p.size, Origin::mapping, nullptr, p.handle});
  });
  before_release<cuMemUnmap_params>(hooks["cuMemUnmap"], [&memory](const auto& p, const Call&) {
    memory.remove_range({p.ptr, p.size});
  });
}

void add_host_memory(Hooks& hooks, MemoryMap& memory) {
  const auto pin = [&memory](void* host, std::size_t size, CUcontext context, const char* description = "") {
    CUdeviceptr address = 0;
    if (CU_TRY(cuMemHostGetDevicePointer, &address, host, 0) != CUDA_SUCCESS) address = reinterpret_cast<Address>(host);
    memory.add(address, {size, Origin::pinned, context, reinterpret_cast<std::uint64_t>(host), description});
  };
  const auto allocated = [pin](const auto& p, const Call& call) { pin(*p.pp, p.bytesize, call.context); };
  after<cuMemAllocHost_v2_params>(hooks["cuMemAllocHost_v2"], allocated);
  for (const char* name : {"cuMemHostAlloc", "cuMemHostAlloc_v2"}) after<cuMemHostAlloc_params>(hooks[name], allocated);
  after<cuMemHostRegister_v2_params>(hooks["cuMemHostRegister_v2"], [pin](const auto& p, const Call& call) {
    pin(p.p, p.bytesize, call.context,
        (p.Flags & CU_MEMHOSTREGISTER_IOMEMORY) != 0 ? "another device's registers" : "");
  });
  const auto unpin = [&memory](const auto& p, const Call&) { memory.remove_pinned(p.p); };
  before_release<cuMemFreeHost_params>(hooks["cuMemFreeHost"], unpin);
  before_release<cuMemHostUnregister_params>(hooks["cuMemHostUnregister"], unpin);
}

void add_shared_memory(Hooks& hooks, MemoryMap& memory) {
  const auto foreign = [&memory](Address address, const char* description) {
    CUdeviceptr base = address;
    std::size_t size = 1;
    CU_TRY(cuMemGetAddressRange, &base, &size, address);
    memory.add(address, {base + size - address, description == imported ? Origin::imported : Origin::foreign, nullptr,
                         0, description});
  };
  for (const char* name : {"cuIpcOpenMemHandle", "cuIpcOpenMemHandle_v2"}) {
    after<cuIpcOpenMemHandle_v2_params>(hooks[name],
                                        [foreign](const auto& p, const Call&) { foreign(*p.pdptr, imported); });
  }
  before_release<cuIpcCloseMemHandle_params>(hooks["cuIpcCloseMemHandle"],
                                             [&memory](const auto& p, const Call&) { memory.remove(p.dptr); });
  after<cuMemPoolImportPointer_params>(hooks["cuMemPoolImportPointer"],
                                       [foreign](const auto& p, const Call&) { foreign(*p.ptr_out, imported); });
  after<cuExternalMemoryGetMappedBuffer_params>(
      hooks["cuExternalMemoryGetMappedBuffer"],
      [foreign](const auto& p, const Call&) { foreign(*p.devPtr, external); });
  after<cuGraphicsResourceGetMappedPointer_v2_params>(
      hooks["cuGraphicsResourceGetMappedPointer_v2"],
      [foreign](const auto& p, const Call&) { foreign(*p.pDevPtr, external); });
  for (const char* name : {"cuGraphicsSubResourceGetMappedArray", "cuGraphicsResourceGetMappedMipmappedArray",
                           "cuExternalMemoryGetMappedMipmappedArray"}) {
    hooks[name].succeeded = [&memory](const Call& call) {
      memory.remove_array(call.context);
      memory.add_array(call.context, call.context, nullptr, true);
    };
  }
  const auto handle_shared = [&memory](const auto& p, const Call&) {
    memory.set_handle_use(*p.handle, HandleUse::shared);
  };
  after<cuMemImportFromShareableHandle_params>(hooks["cuMemImportFromShareableHandle"], handle_shared);
  after<cuMulticastCreate_params>(hooks["cuMulticastCreate"], [&memory](const auto& p, const Call&) {
    memory.set_handle_use(*p.mcHandle, HandleUse::multicast);
  });
  before_release<cuMemExportToShareableHandle_params>(
      hooks["cuMemExportToShareableHandle"],
      [&memory](const auto& p, const Call&) { memory.set_handle_use(p.handle, HandleUse::shared); });
  before_release<cuIpcGetMemHandle_params>(hooks["cuIpcGetMemHandle"],
                                           [&memory](const auto& p, const Call&) { memory.share(p.dptr); });
  before_release<cuMemPoolExportPointer_params>(hooks["cuMemPoolExportPointer"],
                                                [&memory](const auto& p, const Call&) { memory.share(p.ptr); });
  // GPUDirect RDMA and Storage prepare memory with one of these. The first call has no other attribute than
  // SYNC_MEMOPS.
  before_release<cuPointerSetAttribute_params>(hooks["cuPointerSetAttribute"],
                                               [&memory](const auto& p, const Call&) { memory.share(p.ptr); });
  before_release<cuMemGetHandleForAddressRange_params>(hooks["cuMemGetHandleForAddressRange"],
                                                       [&memory](const auto& p, const Call&) { memory.share(p.dptr); });
}

void add_arrays(Hooks& hooks, MemoryMap& memory) {
  for (const char* name : {"cuArrayCreate_v2", "cuArray3DCreate_v2", "cuMipmappedArrayCreate"})
    hooks[name].releases = held_launches;
  // Kernels can write an array only once a surface has been made of it.
  const auto created = [&memory](const auto& p, const Call& call) {
    memory.add_array(*p.pHandle, call.context, *p.pHandle, false);
  };
  after<cuArrayCreate_v2_params>(hooks["cuArrayCreate_v2"], created);
  after<cuArray3DCreate_v2_params>(hooks["cuArray3DCreate_v2"], created);
  after<cuMipmappedArrayCreate_params>(hooks["cuMipmappedArrayCreate"], [&memory](const auto& p, const Call& call) {
    CUarray level = nullptr;
    for (unsigned i = 0;
         i < p.numMipmapLevels && CU_TRY(cuMipmappedArrayGetLevel, &level, *p.pHandle, i) == CUDA_SUCCESS; ++i) {
      memory.add_array(*p.pHandle, call.context, level, false);
    }
  });
  after<cuSurfObjectCreate_params>(hooks["cuSurfObjectCreate"], [&memory](const auto& p, const Call&) {
    memory.mark_writable(p.pResDesc->res.array.hArray);
  });
  after<cuSurfRefSetArray_params>(hooks["cuSurfRefSetArray"],
                                  [&memory](const auto& p, const Call&) { memory.mark_writable(p.hArray); });
  before_release<cuArrayDestroy_params>(hooks["cuArrayDestroy"],
                                        [&memory](const auto& p, const Call&) { memory.remove_array(p.hArray); });
  before_release<cuMipmappedArrayDestroy_params>(
      hooks["cuMipmappedArrayDestroy"],
      [&memory](const auto& p, const Call&) { memory.remove_array(p.hMipmappedArray); });
  // A texture hides its memory from the search for pointers. On host memory it counts as an input that is not saved.
  after<cuTexObjectCreate_params>(hooks["cuTexObjectCreate"], [&memory](const auto& p, const Call& call) {
    if (p.pResDesc->resType == CU_RESOURCE_TYPE_ARRAY || p.pResDesc->resType == CU_RESOURCE_TYPE_MIPMAPPED_ARRAY)
      return;
    const auto behind = memory.find(p.pResDesc->res.linear.devPtr);
    const bool on_host =
        behind && (behind->second.origin == Origin::managed || behind->second.origin == Origin::pinned);
    if (on_host) memory.add_array(p.pResDesc, call.context, reinterpret_cast<CUarray>(*p.pTexObject), false);
  });
}

// The program's own look-ups are kept apart from ours, which Modules drops at every unload.
const void* lookup_owner(const void* module) { return static_cast<const char*>(module) + 1; }

void add_globals(Hooks& hooks, ProcessState& process) {
  const auto looked_up = [&process](const auto& p, const void* module, CUcontext context) {
    CUdeviceptr base = 0;
    std::size_t size = p.bytes != nullptr ? *p.bytes : 0;
    if (p.dptr == nullptr || (size == 0 && CU_TRY(cuMemGetAddressRange, &base, &size, *p.dptr) != CUDA_SUCCESS)) return;
    if (base != 0 && base != *p.dptr) return;
    process.memory.add(*p.dptr, {size, Origin::global, context, reinterpret_cast<std::uint64_t>(lookup_owner(module))});
  };
  after<cuModuleGetGlobal_v2_params>(hooks["cuModuleGetGlobal_v2"], [looked_up](const auto& p, const Call& call) {
    looked_up(p, p.hmod, call.context);
  });
  const auto in_library = [looked_up](const auto& p, const Call& call) { looked_up(p, p.library, call.context); };
  after<cuLibraryGetGlobal_params>(hooks["cuLibraryGetGlobal"], in_library);
  after<cuLibraryGetManaged_params>(hooks["cuLibraryGetManaged"], in_library);
  const auto unload = [&process](const void* module) {
    process.memory.remove_globals(lookup_owner(module));
    process.modules.forget_functions();
  };
  before_release<cuModuleUnload_params>(hooks["cuModuleUnload"],
                                        [unload](const auto& p, const Call&) { unload(p.hmod); });
  before_release<cuLibraryUnload_params>(hooks["cuLibraryUnload"],
                                         [unload](const auto& p, const Call&) { unload(p.library); });
}

}  // namespace

void add_memory_hooks(Hooks& hooks, ProcessState& process) {
  add_device_memory(hooks, process);
  add_mappings(hooks, process);
  add_host_memory(hooks, process.memory);
  add_shared_memory(hooks, process.memory);
  add_arrays(hooks, process.memory);
  add_globals(hooks, process);
  for (const char* name :
       {"cuMemSetAccess", "cuMemPoolDestroy", "cuTexObjectDestroy", "cuSurfObjectDestroy", "cuDeviceGraphMemTrim",
        "cuCtxSetLimit", "cuCtxSetCacheConfig", "cuFuncSetCacheConfig", "cuKernelSetCacheConfig",
        "cuFuncSetSharedMemConfig", "cuCtxSetSharedMemConfig", "cuMemPoolSetAccess", "cuCtxDisablePeerAccess"}) {
    hooks[name].releases = held_launches;
  }
  // A program may size its own allocations by the answer.
  hooks["cuMemGetInfo_v2"].releases = held_launches | held_memory | held_runner;
}

}  // namespace warpgauge
