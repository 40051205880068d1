#pragma once

// What the ranking and the timeline both say about a whole program.

#include "analysis/compare/ranking.hpp"

namespace warpgauge {

// A part of the time that is smaller than this share gets no note.
inline constexpr double least_share_noted = 0.02;

std::string busy_and_idle_text(const ProgramReport& program);
std::string set_up_note(double set_up);
// "about 4.65 ms at stake".
std::string stake_text(const ProgramFinding& finding);
// What torch.compile has fused, as in "add (gpt.py:60), layer_norm (gpt.py:61)", or "".
std::string fused_text(const Origin* origin);
// "train.py:31 aten::mm [64x512, 512x512]", or "".
std::string origin_text(const RankedRow& row);

}  // namespace warpgauge
