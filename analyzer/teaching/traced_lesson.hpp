#pragma once

// A lesson that is traced and not replayed. Its program does the work for each argument in an NVTX range of that name.

#include "analysis/program/lanes.hpp"

namespace warpgauge {

// Gives each argument a launch: its range's first kernel, with the range's program__* values as its facts.
void add_launches_of_ranges(const Catalog& catalog, Capture& capture);

// The streams that worked in a range, with their titles.
using StreamChart = std::vector<std::pair<std::string, Lanes::Shares>>;
StreamChart chart_of_range(const Catalog& catalog, const Capture& capture, const std::string& range);

}  // namespace warpgauge
