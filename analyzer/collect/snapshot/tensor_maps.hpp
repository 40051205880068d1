#pragma once

#include "collect/device.hpp"

namespace warpgauge {

// Gives each of a launch's `pointers` the tensor of its TMA descriptor, if it has one: a descriptor among the argument
// `words` that starts with the pointer, or one that has the pointer's allocation to itself.
void add_tensor_extents(std::vector<ArgumentPointer>& pointers, std::span<const Address> words,
                        const std::vector<Region>& regions, Device& device);

}  // namespace warpgauge
