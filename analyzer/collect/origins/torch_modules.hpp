#pragma once

#include <vector>

#include "capture/trace.hpp"
#include "collect/origins/python_api.hpp"

namespace warpgauge {

// Sets the origin's `model` and `module` from the nn.Modules that are being called, which are given innermost first.
// `outer_frames` are the frames outside those calls, in the same order. Call it with the GIL held.
void name_module(Origin& origin, std::vector<python::Owned> called, const std::vector<python::Owned>& outer_frames);

}  // namespace warpgauge
