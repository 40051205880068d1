#pragma once

// What was measured at an instruction or a source line, in words.

#include "analysis/source/source_profile.hpp"

namespace warpgauge {

// "wait for a free stage"
std::string wait_text(Wait wait);
// "long scoreboard", or the wait behind a reason that would mislead, or "" without samples.
std::string stall_text(const Activity& activity);
// A sentence on the samples that the source lines lack, or "".
std::string lineless_text(const SourceProfile& source);
// The memory traffic beyond the ideal: "512 sectors, 64 wavefronts", or "".
std::string excess_text(const Activity& activity);

}  // namespace warpgauge
