#include "collect/cupti/device/cuda_device.hpp"

#include <array>
#include <cmath>
#include <cstring>

#include "base/scope_exit.hpp"
#include "collect/cupti/tracking/earlier_memory.hpp"
#include "collect/snapshot/chunk_store.hpp"
#include "collect/snapshot/reach.hpp"

// Fat binaries of helper_kernels.cu and heap_probe.cu, embedded by the build.
extern "C" const char warpgauge_helper_kernels[];
extern "C" const char warpgauge_heap_probe[];

namespace warpgauge {
namespace {

constexpr unsigned helper_threads = 256;
constexpr std::uint64_t mebibyte = std::uint64_t{1} << 20U;

// Enough blocks to fill the GPU even from a few chunks.
Dim3 grid_for(std::size_t chunks) { return {static_cast<std::uint32_t>(chunks), chunks < 512 ? 32U : 8U, 1}; }

}  // namespace

CudaDevice::CudaDevice(CUcontext context, ProcessState& process) : context_(context), process_(process) {
  CU_CALL(cuCtxGetDevice, &ordinal_);
}

CudaDevice::~CudaDevice() {
  shrink();
  log_failure([this] {
    if (helpers_ != nullptr && !process_.contexts.stuck()) CU_TRY(cuModuleUnload, helpers_);
    if (start_ != nullptr) CU_TRY(cuEventDestroy, start_);
    if (stop_ != nullptr) CU_TRY(cuEventDestroy, stop_);
    if (stream_ != nullptr) CU_TRY(cuStreamDestroy, stream_);
  });
}

CUstream CudaDevice::stream() {
  if (stream_ == nullptr) CU_CALL(cuStreamCreate, &stream_, CU_STREAM_NON_BLOCKING);
  return stream_;
}

void CudaDevice::synchronize() { CU_CALL(cuStreamSynchronize, stream()); }

// Loading can wait for running kernels, so it is put off until the device has been seen idle.
void CudaDevice::prepare_helpers() {
  if (helpers_ == nullptr) CU_CALL(cuModuleLoadData, &helpers_, warpgauge_helper_kernels);
  for (const char* name : {"fingerprint", "find_pointers", "copy", "pause"}) {
    if (functions_[name] == nullptr)
      CU_CALL(cuModuleGetFunction, &functions_[name], helpers_, concat("warpgauge_", name).c_str());
  }
}

template <class... Arguments>
void CudaDevice::run(const char* name, Dim3 grid, Arguments... arguments) {
  prepare_helpers();
  std::array<void*, sizeof...(Arguments) + 1> pointers{&arguments...};
  CU_CALL(cuLaunchKernel, functions_[name], grid[0], grid[1], 1, helper_threads, 1, 1, 0, stream(), pointers.data(),
          nullptr);
}

void CudaDevice::pause() { run("pause", {1, 1, 1}); }

// No call tells where the heap is, but a block of it does, to within the heap's size.
Span CudaDevice::heap() {
  if (heap_.size != 0) return heap_;
  CUmodule module = nullptr;
  CU_CALL(cuModuleLoadData, &module, warpgauge_heap_probe);
  const ScopeExit unload([module] { CU_TRY(cuModuleUnload, module); });
  CU_CALL(cuModuleGetFunction, &functions_["find_heap"], module, "warpgauge_find_heap");
  Address block = scratch(sizeof block);
  void* argument = &block;
  CU_CALL(cuLaunchKernel, functions_["find_heap"], 1, 1, 1, 1, 1, 1, 0, stream(), &argument, nullptr);
  read(block, {reinterpret_cast<char*>(&block), sizeof block});
  if (block == 0) throw Skip(cannot_replay("The device heap is full, so it cannot be located."));
  std::size_t size = 0;
  CU_CALL(cuCtxGetLimit, &size, CU_LIMIT_MALLOC_HEAP_SIZE);
  return heap_ = {block - size, 2 * size};
}

void CudaDevice::adopt_at(std::span<const Address> words) {
  for (const Address word : words) {
    if (process_.attached_late && !owns(word) && is_unknown_allocation(process_, word))
      adopt_around(process_, word, [this](Address at) { return owns(at); });
  }
}

void CudaDevice::discover(std::span<const Address> roots) {
  constexpr int most_searches = 200;
  for (int search = 0; !process_.unprobed.empty(); ++search) {
    std::vector<Span> chunks;
    const std::vector<Region> known = regions();
    std::vector<Span> known_spans;
    known_spans.reserve(known.size());
    for (const Region& region : known) known_spans.push_back(region.span);
    const std::vector<Span> targets = without(process_.unprobed, known_spans);
    for (const Reached& reached : find_reach(*this, known, roots)) {
      if (reached.region.kind != MemoryKind::foreign) append_chunks(reached.region.span, chunks);
    }
    std::vector<Address> pointers =
        chunks.empty() || targets.empty() ? std::vector<Address>() : find_pointers(chunks, targets);
    std::erase(pointers, 0);
    if (pointers.empty()) return;
    if (search == most_searches) {
      throw Skip({ProblemCode::cannot_replay,
                  "Its memory holds too many pointers that may lead to allocations from before the first block.",
                  "Call attach() before CUDA starts."});
    }
    for (const Address pointer : pointers) adopt_around(process_, pointer, [this](Address at) { return owns(at); });
  }
}

void CudaDevice::run_patching_step(const std::function<void()>& step) {
  process_.run_patching_step([&] {
    const CurrentContext current(context_);
    step();
  });
}

// Tracing patches kernels as instruction counting does, and no counts come while it is on.
void CudaDevice::set_replaying(bool on) noexcept {
  if (!process_.is_traced) return;
  log_failure([on] {
    if (on) CUPTI_CALL(cuptiActivityFlushAll, CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    for (const auto kind : traced_activities)
      on ? CUPTI_CALL(cuptiActivityDisable, kind) : CUPTI_CALL(cuptiActivityEnable, kind);
  });
}

std::vector<Region> CudaDevice::regions() {
  process_.modules.track_globals(context_);
  std::vector<Region> known = process_.memory.regions(context_, ordinal_);
  if (!process_.modules.heap_in_use(context_)) return known;

  const Span around = heap();
  std::vector<Region> all;
  Address next = around.base;
  const auto add_gap_until = [&](Address end) {
    end = std::min(end, around.end());
    // A pointer just past an allocation still belongs to it.
    if (next + 1 < end)
      all.push_back({{next + 1, end - next - 1}, MemoryKind::foreign, next + 1, "the device malloc heap"});
  };
  for (const Region& region : known) {
    add_gap_until(region.span.base);
    all.push_back(region);
    next = std::max(next, region.span.end());
  }
  add_gap_until(around.end());
  return all;
}

bool CudaDevice::can_use_pageable_memory() const {
  int pageable = 0;
  CU_CALL(cuDeviceGetAttribute, &pageable, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, ordinal_);
  return pageable != 0;
}

std::vector<Span> CudaDevice::pageable_memory() {
  if (!can_use_pageable_memory()) return {};
  std::vector<Span> writable;
  for (const auto& [start, end, access, file] : host_mappings()) {
    // Low addresses are left out: they are far more likely to be sizes.
    if (access.starts_with("rw") && start >> 40U != 0) writable.push_back({start, end - start});
  }
  std::vector<Span> known;
  for (const Region& region : regions()) known.push_back(region.span);
  return without(writable, known);
}

std::uint64_t CudaDevice::free_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  CU_CALL(cuMemGetInfo, &free, &total);
  return free;
}

Address CudaDevice::allocate(std::uint64_t size) {
  CUdeviceptr address = 0;
  const CUresult result = CU_TRY(cuMemAlloc, &address, size);
  if (result == CUDA_ERROR_OUT_OF_MEMORY) return 0;
  check(result, "cuMemAlloc");
  owned_[address] = size;
  process_.known_room = 0;
  return address;
}

Address CudaDevice::open_shared(const CUipcMemHandle& handle, std::uint64_t size) {
  CUdeviceptr address = 0;
  CU_CALL(cuIpcOpenMemHandle, &address, handle, CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS);
  owned_[address] = size;
  return address;
}

void CudaDevice::close_shared(Address address) {
  owned_.erase(address);
  CU_CALL(cuIpcCloseMemHandle, address);
}

bool CudaDevice::owns(Address address) const {
  const auto next = owned_.upper_bound(address);
  return next != owned_.begin() && address < std::prev(next)->first + std::prev(next)->second;
}

void CudaDevice::release(Span span) noexcept {
  log_failure([&] {
    if (span.base != 0) unreleased_.push_back(span);
    if (process_.contexts.stuck()) return;  // freeing would wait for the stuck kernel
    for (const Span unused : std::exchange(unreleased_, {})) {
      // Fresh memory is zero in practice, and programs come to rely on it.
      CU_TRY(cuMemsetD8Async, unused.base, 0, unused.size, stream());
      CU_TRY(cuStreamSynchronize, stream());
      CU_TRY(cuMemFree, unused.base);
      owned_.erase(unused.base);
    }
  });
}

void CudaDevice::shrink() noexcept {
  release(std::exchange(scratch_, {}));
  release(std::exchange(eviction_, {}));
  log_failure([this] {
    if ((!sweep_ && !staging_) || process_.contexts.stuck()) return;
    CU_TRY(cuStreamSynchronize, stream());
    sweep_.reset();
    staging_.reset();
  });
}

Address CudaDevice::scratch(std::uint64_t size) {
  if (size <= scratch_.size) return scratch_.base;
  release(std::exchange(scratch_, {}));
  size = std::max(size, 4 * mebibyte);
  const Address address = allocate(size);
  if (address == 0) throw DeviceError("the GPU has no memory left");
  scratch_ = {address, size};
  return address;
}

Address CudaDevice::upload(std::span<const std::byte> bytes, std::uint64_t spare) {
  const Address address = scratch(bytes.size() + spare);
  write(address, {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  return address;
}

std::vector<Fingerprint> CudaDevice::fingerprint(std::span<const Span> chunks) {
  std::vector<Fingerprint> prints(chunks.size());
  if (chunks.empty()) return prints;
  const std::span bytes(reinterpret_cast<char*>(prints.data()), prints.size() * sizeof(Fingerprint));
  const Address table = upload(std::as_bytes(chunks), bytes.size());
  const Address results = table + chunks.size_bytes();
  CU_CALL(cuMemsetD8Async, results, 0, bytes.size(), stream());
  run("fingerprint", grid_for(chunks.size()), table, results);
  read(results, bytes);
  return prints;
}

std::vector<Address> CudaDevice::find_pointers(std::span<const Span> chunks, std::span<const Span> targets) {
  std::vector<Span> both(chunks.begin(), chunks.end());
  both.insert(both.end(), targets.begin(), targets.end());
  std::vector<Address> lowest(targets.size());
  const std::span bytes(reinterpret_cast<char*>(lowest.data()), lowest.size() * sizeof(Address));
  const Address table = upload(std::as_bytes(std::span(both)), bytes.size());
  const Address results = table + both.size() * sizeof(Span);
  CU_CALL(cuMemsetD8Async, results, 0xFF, bytes.size(), stream());
  run("find_pointers", grid_for(chunks.size()), table, table + chunks.size_bytes(),
      static_cast<unsigned>(targets.size()), results);
  read(results, bytes);
  std::replace(lowest.begin(), lowest.end(), ~Address{0}, Address{0});
  return lowest;
}

void CudaDevice::copy(std::span<const Copy> copies) {
  if (copies.empty()) return;
  if (!observed_) {
    run("copy", grid_for(copies.size()), upload(std::as_bytes(copies), 0));
    return;
  }
  for (std::size_t i = 0; i < copies.size();) {
    // The driver refuses a copy that crosses from one allocation into the next.
    Copy merged = copies[i];
    const auto destination = process_.memory.find(merged.to);
    const Address limit = destination ? destination->first + destination->second.size : 0;
    for (++i; i < copies.size() && copies[i].to == merged.to + merged.size && copies[i].to < limit &&
              copies[i].from == (merged.from == 0 ? 0 : merged.from + merged.size) && !owned_.contains(copies[i].from);
         ++i) {
      merged.size += copies[i].size;
    }
    if (merged.from == 0) {
      CU_CALL(cuMemsetD8Async, merged.to, 0, merged.size, stream());
    } else {
      CU_CALL(cuMemcpyDtoDAsync, merged.to, merged.from, merged.size, stream());
    }
  }
}

void CudaDevice::read(Address from, std::span<char> to) {
  if (process_.contexts.stuck()) throw DeviceError("a kernel does not end");
  CU_CALL(cuMemcpyDtoHAsync, to.data(), from, to.size(), stream());
  synchronize();
}

// The driver has staged pageable memory by the time that the call returns.
void CudaDevice::write(Address to, std::span<const char> from) {
  CU_CALL(cuMemcpyHtoDAsync, to, from.data(), from.size(), stream());
}

Staging& CudaDevice::staging() {
  if (process_.contexts.stuck()) throw DeviceError("a kernel does not end");
  if (!staging_) staging_ = std::make_unique<Staging>(stream());
  return *staging_;
}

void CudaDevice::read_all(std::span<const Transfer> transfers) {
  if (!transfers.empty()) staging().read(transfers);
}

void CudaDevice::write_all(std::span<const Transfer> transfers) {
  if (!transfers.empty()) staging().write(transfers);
}

void CudaDevice::fill(const CUDA_MEMSET_NODE_PARAMS& node) {
  for (std::size_t row = 0; row < node.height; ++row) {
    const CUdeviceptr to = node.dst + row * node.pitch;
    if (node.elementSize == 1)
      CU_CALL(cuMemsetD8Async, to, static_cast<std::uint8_t>(node.value), node.width, stream());
    if (node.elementSize == 2)
      CU_CALL(cuMemsetD16Async, to, static_cast<std::uint16_t>(node.value), node.width, stream());
    if (node.elementSize == 4) CU_CALL(cuMemsetD32Async, to, node.value, node.width, stream());
  }
}

void CudaDevice::export_array(const OpaqueArray& array, Address to) {
  CUDA_MEMCPY3D copy = array_extent(reinterpret_cast<CUarray>(array.id));
  copy.srcMemoryType = CU_MEMORYTYPE_ARRAY;
  copy.srcArray = reinterpret_cast<CUarray>(array.id);
  copy.dstMemoryType = CU_MEMORYTYPE_DEVICE;
  copy.dstDevice = to;
  CU_CALL(cuMemcpy3DAsync, &copy, stream());
}

void CudaDevice::import_array(const OpaqueArray& array, Address from) {
  CUDA_MEMCPY3D copy = array_extent(reinterpret_cast<CUarray>(array.id));
  copy.srcMemoryType = CU_MEMORYTYPE_DEVICE;
  copy.srcDevice = from;
  copy.dstMemoryType = CU_MEMORYTYPE_ARRAY;
  copy.dstArray = reinterpret_cast<CUarray>(array.id);
  CU_CALL(cuMemcpy3DAsync, &copy, stream());
}

void CudaDevice::evict_l2() {
  if (eviction_.base == 0) {
    const std::uint64_t size = L2Sweep::source_size(ordinal_);
    const Address address = allocate(size);
    if (address == 0)
      throw Skip({ProblemCode::no_room, "The GPU has no memory left for evicting L2.", "Use --cache-control none."});
    eviction_ = {address, size};
    sweep_ = std::make_unique<L2Sweep>(ordinal_, eviction_);
    CU_CALL(cuMemsetD8Async, address, 1, size, stream());
  }
  sweep_->run(stream());
}

void CudaDevice::start_timer() {
  if (start_ == nullptr) CU_CALL(cuEventCreate, &start_, CU_EVENT_DEFAULT);
  if (stop_ == nullptr) CU_CALL(cuEventCreate, &stop_, CU_EVENT_DEFAULT);
  pause();
  CU_CALL(cuEventRecord, start_, stream());
}

void CudaDevice::stop_timer() { CU_CALL(cuEventRecord, stop_, stream()); }

double CudaDevice::read_timer() {
  float milliseconds = 0;
  // Newer headers name a version that drivers before 12.8 lack.
  static auto* const elapsed = driver_version() >= 12080
                                   ? WARPGAUGE_LOOK_UP_AS(driver_symbol, cuEventElapsedTime, "cuEventElapsedTime_v2")
                                   : WARPGAUGE_LOOK_UP_AS(driver_symbol, cuEventElapsedTime, "cuEventElapsedTime");
  check(CallLog{"cuEventElapsedTime"}.of(elapsed(&milliseconds, start_, stop_)), "cuEventElapsedTime");
  return std::round(static_cast<double>(milliseconds) * 1e6);
}

}  // namespace warpgauge
