#include "runner/mapped_memory.hpp"

#include <sys/mman.h>

#include "base/scope_exit.hpp"
#include "collect/cupti/tracking/earlier_memory.hpp"

namespace warpgauge {
namespace {

// The driver keeps to a wanted address on these boundaries.
constexpr std::uint64_t reservation_grain = std::uint64_t{32} << 20U;
constexpr const char* addresses_taken = "a new process could not reserve the addresses of its memory";

}  // namespace

std::vector<ByteRange> rounded_out(std::vector<ByteRange> ranges, std::uint64_t grain) {
  std::sort(ranges.begin(), ranges.end(), [](ByteRange a, ByteRange b) { return a.base < b.base; });
  std::vector<ByteRange> joined;
  for (const ByteRange range : ranges) {
    const std::uint64_t start = range.base / grain * grain;
    if (joined.empty() || start > joined.back().end()) joined.push_back({start, 0});
    joined.back().size = std::max(joined.back().end(), (range.end() + grain - 1) / grain * grain) - joined.back().base;
  }
  return joined;
}

// The addresses must not be held meanwhile: the driver grants none that were in use when it started.
void MappedMemory::require_free(const std::vector<ByteRange>& allocations) {
  for (const auto& [base, size] : rounded_out(allocations, reservation_grain)) {
    void* const found =
        mmap(reinterpret_cast<void*>(base), size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    munmap(found, size);
    if (found != reinterpret_cast<void*>(base)) throw NeedsNewProcess(addresses_taken);
  }
}

MappedMemory::MappedMemory(Gpu& gpu, const std::vector<ByteRange>& allocations, const std::vector<ByteRange>& pinned)
    : gpu_(gpu), on_host_(rounded_out(pinned, mapping_page)) {
  std::vector<ByteRange> others = allocations;
  std::erase_if(others, [&pinned](ByteRange allocation) { return contains(pinned, allocation); });
  on_device_ = rounded_out(others, mapping_page);
  std::vector<Span> wanted;
  for (const auto& [base, size] : rounded_out(allocations, reservation_grain)) wanted.push_back({base, size});
  for (const Span span : without(wanted, gpu.reservations)) {
    CUdeviceptr reserved = 0;
    CU_CALL(cuMemAddressReserve, &reserved, span.size, 0, span.base, 0);
    if (reserved != span.base) {
      debug_log("asked for ", span.size, " bytes at 0x", hex_text(span.base), ", and got 0x", hex_text(reserved));
      throw NeedsNewProcess(addresses_taken);
    }
    gpu.reservations.insert(std::upper_bound(gpu.reservations.begin(), gpu.reservations.end(), span), span);
  }
}

void MappedMemory::map() {
  if (!mapped_.empty()) return;
  for (const ByteRange pages : on_device_) map(pages, {CU_MEM_LOCATION_TYPE_DEVICE, gpu_.device});
  int node = 0;
  if (!on_host_.empty()) CU_CALL(cuDeviceGetAttribute, &node, CU_DEVICE_ATTRIBUTE_HOST_NUMA_ID, gpu_.device);
  for (const ByteRange pages : on_host_) map(pages, {CU_MEM_LOCATION_TYPE_HOST_NUMA, std::max(node, 0)});
}

void MappedMemory::map(ByteRange pages, CUmemLocation location) {
  for (const Span reservation : gpu_.reservations) {
    const Address start = std::max(pages.base, reservation.base);
    const Address end = std::min(pages.end(), reservation.end());
    if (start < end) map_in_one_reservation({start, end - start}, location);
  }
}

void MappedMemory::map_in_one_reservation(ByteRange pages, CUmemLocation location) {
  CUmemAllocationProp properties{};
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location = location;
  CUmemGenericAllocationHandle handle = 0;
  const CUresult created = CU_TRY(cuMemCreate, &handle, pages.size, &properties, 0);
  if (created == CUDA_ERROR_OUT_OF_MEMORY)
    throw Skip({ProblemCode::no_room,
                concat("The GPU has too little free memory for a further ", pages.size >> 20U, " MiB."), ""});
  check(created, "cuMemCreate");
  const ScopeExit release([handle] { CU_TRY(cuMemRelease, handle); });  // the mapping keeps it alive
  CU_CALL(cuMemMap, pages.base, pages.size, 0, handle, 0);
  mapped_.push_back(pages);
  const CUmemAccessDesc access{{CU_MEM_LOCATION_TYPE_DEVICE, gpu_.device}, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  CU_CALL(cuMemSetAccess, pages.base, pages.size, &access, 1);
}

void MappedMemory::unmap() noexcept {
  log_failure([this] {
    for (const ByteRange pages : std::exchange(mapped_, {})) CU_CALL(cuMemUnmap, pages.base, pages.size);
  });
}

}  // namespace warpgauge
