#pragma once

#include <vector>

#include "capture/trace.hpp"
#include "collect/origins/python_api.hpp"

namespace warpgauge {

// Sets the origin's `model` and `module` from the nn.Modules that are being called, which are given innermost first.
// Call it with the GIL held.
void name_module(Origin& origin, std::vector<python::Owned> called);

}  // namespace warpgauge
