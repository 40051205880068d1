#pragma once

// What the formats show of a program's launches and copies, summed by name.

#include "analysis/program/timeline.hpp"

namespace warpgauge {

// How long the GPU was idle, with advice if the program is bound by its launches.
std::string idle_sentence(const TimelineSummary& timeline);
std::string overlap_sentence(const TimelineSummary& timeline);
// One for each kernel that was launched early and waited for the one before it.
Strings waiting_notes(const TimelineSummary& timeline);
inline double average_ns(const TimelineSummary::Row& row) { return row.total / static_cast<double>(row.calls); }

}  // namespace warpgauge
