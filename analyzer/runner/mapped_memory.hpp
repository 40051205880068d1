#pragma once

#include "runner/gpu.hpp"

namespace warpgauge {

inline constexpr std::uint64_t mapping_page = std::uint64_t{2} << 20U;  // the driver maps no less

// `ranges`, widened to multiples of `grain`, sorted, and joined where they then touch.
std::vector<ByteRange> rounded_out(std::vector<ByteRange> ranges, std::uint64_t grain);

// Memory at a program's addresses, so that the pointers in it still hold.
class MappedMemory {
 public:
  // Reserves the addresses. `pinned` are those of the allocations that are host memory. Throws NeedsNewProcess.
  MappedMemory(Gpu& gpu, const std::vector<ByteRange>& allocations, const std::vector<ByteRange>& pinned);
  MappedMemory(const MappedMemory&) = delete;
  MappedMemory& operator=(const MappedMemory&) = delete;
  ~MappedMemory() { unmap(); }

  // Throws NeedsNewProcess, and spares a start of CUDA if it is called before that.
  static void require_free(const std::vector<ByteRange>& allocations);

  // Does nothing if it is mapped. Throws Skip if there is no room.
  void map();
  void unmap() noexcept;

 private:
  void map(ByteRange pages, CUmemLocation location);
  void map_in_one_reservation(ByteRange pages, CUmemLocation location);

  Gpu& gpu_;
  std::vector<ByteRange> on_device_, on_host_, mapped_;
};

}  // namespace warpgauge
