#pragma once

// Finding a layout of a shared-memory tile under which its recorded accesses have no bank conflicts.

#include <span>

#include "analysis/source/access_pattern.hpp"

namespace warpgauge {

// The wavefronts of one request, by the rules of docs/addresses.md. runner/addresses/hooks.cu applies the same rules
// across a warp's lanes on the GPU.
struct Wavefronts {
  unsigned actual = 0;
  unsigned without_conflicts = 0;
  unsigned busiest_first = 0, group = 0;  // the group of lanes that takes the most
};
Wavefronts wavefronts_of(const LaneAddresses& addresses, const AccessRecord& access);

// Another place for each byte of a tile.
struct TileLayout {
  [[nodiscard]] LaneAddresses apply(LaneAddresses addresses) const;

  std::uint64_t base = 0;     // of the tile
  std::uint64_t element = 0;  // bytes that stay together: the widest access to the tile
  std::uint64_t row = 0;      // bytes
  std::uint64_t padding = 0;  // bytes after each row
  std::uint64_t swizzle = 0;  // or: an element's index is XORed with its row modulo this
};

struct TileAdvice {
  std::optional<TileLayout> padded, swizzled;  // the smallest of each kind that removes every conflict of the tile
  std::size_t instructions = 0;                // that use the tile
  std::uint64_t narrowest = 0;                 // access to the tile, in bytes
  bool is_filled_by_wide_copies = false;       // by 16-byte cp.async, which a padding splits into more wavefronts
  bool omits_rare = false;  // the layouts hold only without the accesses that run far less often than the worst
};

// The tile is the memory that `worst` accesses, and whatever overlapping accesses add to that. `stride` is its lane
// stride.
TileAdvice advise_on_tile(const AccessRecord& worst, std::optional<std::int64_t> stride,
                          std::span<const AccessRecord> all);

}  // namespace warpgauge
