#pragma once

#include "capture/capture.hpp"

namespace warpgauge {

// The names of the launch's parameters, from the kernel's declaration in the recorded source. The list is shorter, or
// empty, where they cannot be matched with certainty.
Strings parameter_names(const Launch& launch, const FunctionCode& kernel, const std::map<std::string, Lines>& sources);

// Whether the parameter points to a structure or a vector type such as float3, by the kernel's mangled name.
bool points_to_structure(const Launch& launch, std::size_t parameter);

}  // namespace warpgauge
