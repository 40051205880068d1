#pragma once

#include <optional>
#include <string>

#include "sass/cubin.hpp"

namespace warpgauge {

// The PTX that -lineinfo has left in a cubin, without the other kernels, so that it compiles quickly. With `registers`,
// that limit replaces the kernel's launch bounds. Empty if the cubin has no PTX of the kernel.
std::string ptx_of(const Cubin& cubin, const std::string& kernel, std::optional<unsigned> registers);

}  // namespace warpgauge
