#pragma once

// How the addresses of a warp's lanes relate to one another.

#include <array>

#include "capture/addresses.hpp"
#include "definitions/instruction_terms.hpp"

namespace warpgauge {

// In the order of `access_pattern_names`.
enum class AccessPattern {
  contiguous,
  broadcast,   // all lanes use one address
  misaligned,  // contiguous, but starting inside a sector
  short_rows,  // contiguous in pieces that lie apart
  strided,
  field,      // strided, and the bytes in between belong to the same structure
  column,     // strided by a whole row of a matrix or a tile
  gather,     // the addresses come from data
  irregular,  // computed, with no constant stride
};

// A request's address for each lane that took part.
using LaneAddresses = std::array<std::optional<std::uint64_t>, 32>;
LaneAddresses lane_addresses(const WarpAccess& request);
// The lowest of them.
std::uint64_t first_address(const WarpAccess& request);

inline constexpr unsigned sector_size = 32;

struct LanePattern {
  AccessPattern kind = AccessPattern::irregular;
  std::optional<std::int64_t> stride;   // the bytes between most pairs of neighbouring lanes
  const WarpAccess* example = nullptr;  // null without samples
};

// It judges the samples with excess if those make up most of the instruction's cost, and otherwise the others. It
// cannot see that a stride is a structure's. `is_indirect` says that the address depends on a loaded value.
LanePattern pattern_of(const AccessRecord& access, bool is_indirect);

}  // namespace warpgauge
