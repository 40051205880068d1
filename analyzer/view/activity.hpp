#pragma once

// What was measured at an instruction or a source line, in words.

#include "analysis/source/source_profile.hpp"

namespace warpgauge {

// "free_stage", for JSON and style sheets.
const std::string& wait_id(Wait wait);
// "wait for a free stage"
std::string wait_text(Wait wait);
// "long scoreboard", or the wait behind a reason that would mislead, or "" without samples.
std::string stall_text(const Activity& activity);
// A sentence on the samples that the source lines lack, or "".
std::string lineless_text(const SourceProfile& source);
// The sentences that stand above a listing: those on its code, and that one.
Strings listing_notes(const SourceProfile& source);
// The memory traffic beyond the ideal: "512 sectors, 64 wavefronts", or "".
std::string excess_text(const Activity& activity);

}  // namespace warpgauge
