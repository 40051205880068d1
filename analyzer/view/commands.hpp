#pragma once

// The shell commands that reports offer as the next step.

#include "analysis/compare/ranking.hpp"
#include "analysis/program/timeline.hpp"

namespace warpgauge {

// Measures this traced launch alone.
std::string command_for(const Work& work, const Capture& capture);
// Looks further into a row: a profile of its kernel, or the timeline for a finding about the program. It may be empty.
std::string command_for(const RankedRow& row, const Capture& capture);
// Measures the kernel that takes the most time; empty if none ran.
std::string command_for_longest(const TimelineSummary& timeline, const Capture& capture);
// `warpgauge timeline OPTIONS -- PROGRAM`, for the ranges and devices that the capture was traced in.
std::string timeline_command(const Strings& options, const Capture& capture);

}  // namespace warpgauge
