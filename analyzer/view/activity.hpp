#pragma once

// What was measured at an instruction or a source line, in words.

#include "analysis/source/source_profile.hpp"

namespace warpgauge {

// "long scoreboard", or "" without samples.
std::string stall_text(const Activity& activity);
// The memory traffic beyond the ideal: "512 sectors, 64 wavefronts", or "".
std::string excess_text(const Activity& activity);

}  // namespace warpgauge
