#include "collect/cupti/device/l2_sweep.hpp"

#include "base/scope_exit.hpp"

namespace warpgauge {
namespace {

constexpr std::uint64_t page = std::uint64_t{2} << 20U;  // the least that can be mapped
// A copy in rows writes only the page's first eighth, but at a third of the speed. So such copies only finish the
// sweep, and push out the rest of the page.
constexpr std::uint64_t row_bytes = page / 8;
constexpr std::uint64_t eighths_in_rows = 4;
// Left to itself, the driver would choose the addresses that it gives to a program's pools, which the runner needs.
constexpr Address far_from_programs = Address{0x41} << 40U;

}  // namespace

// Replacement is not strictly by age, so it takes more than the cache's size.
std::uint64_t L2Sweep::source_size(int device) {
  int l2_size = 0;
  CU_CALL(cuDeviceGetAttribute, &l2_size, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, device);
  return (static_cast<std::uint64_t>(l2_size) * 5 / 2 / page + 1) * page;
}

L2Sweep::L2Sweep(int device, Span source) : source_(source) {
  log_failure([&] {
    CUmemAllocationProp properties{};
    properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
    properties.location = {CU_MEM_LOCATION_TYPE_DEVICE, device};
    CUmemGenericAllocationHandle memory = 0;
    CU_CALL(cuMemCreate, &memory, page, &properties, 0);
    const ScopeExit release([memory] { CU_TRY(cuMemRelease, memory); });  // the mappings keep it alive
    CU_CALL(cuMemAddressReserve, &sink_, source.size, 0, far_from_programs, 0);
    for (; mapped_ < source.size; mapped_ += page) CU_CALL(cuMemMap, sink_ + mapped_, page, 0, memory, 0);
    const CUmemAccessDesc access{properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    CU_CALL(cuMemSetAccess, sink_, source.size, &access, 1);
    has_sink_ = true;
  });
}

L2Sweep::~L2Sweep() {
  log_failure([this] {
    if (mapped_ > 0) CU_CALL(cuMemUnmap, sink_, mapped_);
    if (sink_ != 0) CU_CALL(cuMemAddressFree, sink_, source_.size);
  });
}

void L2Sweep::run(CUstream stream) const {
  // Where the driver cannot map memory so, the source's first page serves.
  if (!has_sink_) {
    for (Address from = source_.base + page; from < source_.end(); from += page)
      CU_CALL(cuMemcpyDtoDAsync, source_.base, from, page, stream);
    return;
  }
  CUDA_MEMCPY2D rows{};
  rows.srcMemoryType = rows.dstMemoryType = CU_MEMORYTYPE_DEVICE;
  rows.srcPitch = rows.WidthInBytes = row_bytes;
  rows.Height = source_.size / page;
  rows.dstDevice = sink_;
  rows.dstPitch = page;
  const std::uint64_t eighth = rows.Height * row_bytes;
  const std::uint64_t plain = source_.size - eighths_in_rows * eighth;
  CU_CALL(cuMemcpyDtoDAsync, sink_, source_.base, plain, stream);
  for (rows.srcDevice = source_.base + plain; rows.srcDevice < source_.end(); rows.srcDevice += eighth)
    CU_CALL(cuMemcpy2DAsync, &rows, stream);
}

}  // namespace warpgauge
