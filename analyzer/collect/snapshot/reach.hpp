#pragma once

#include <span>
#include <vector>

#include "collect/device.hpp"

namespace warpgauge {

// A pointer just past a region counts, unless another region starts there.
const Region* region_at(const std::vector<Region>& regions, Address address);

struct Reached {
  Region region;
  // How far the region starts past the nearest pointer into its object; negative if it starts before.
  std::int64_t past_pointer = 0;
};

// The regions that `roots` point into, then those that pointers in them point into, and so on. Any aligned word that
// looks like a pointer counts as one. Foreign regions are listed but not read.
std::vector<Reached> find_reach(Device& device, const std::vector<Region>& regions, std::span<const Address> roots);

// Those of a launch's argument `words` that point into a region, each with the bytes of its object from there on.
std::vector<ArgumentPointer> argument_pointers(Device& device, const std::vector<Region>& regions,
                                               std::span<const Address> words);

// The indices of the reached among the sorted `chunks`, those just after a pointer first: on a full GPU they are the
// ones most worth saving.
std::vector<std::size_t> chunks_by_priority(const std::vector<Reached>& reach, std::span<const Span> chunks);

}  // namespace warpgauge
