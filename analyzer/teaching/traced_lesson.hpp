#pragma once

// A lesson that is traced and not replayed. Its program does the work for each argument in an NVTX range of that name.

#include "analysis/program/lanes.hpp"

namespace warpgauge {

// Adds one launch to the capture for each of the program's arguments. The launch is the kernel with the most time in
// that argument's NVTX range, and has the range's program__* values as its facts.
void add_launches_of_ranges(const Catalog& catalog, Capture& capture);

// For each stream that had work in an NVTX range, its title and how busy it was over time.
using StreamChart = std::vector<std::pair<std::string, Lanes::Shares>>;
StreamChart chart_of_range(const Catalog& catalog, const Capture& capture, const std::string& range);

}  // namespace warpgauge
