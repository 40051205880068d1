#pragma once

#include "analysis/kernel/report.hpp"

namespace warpgauge {

// A row of the table of a launch's experiments.
struct ExperimentRow {
  const ExperimentResult* result;
  std::string title;     // "without its global loads", or for one line of them "only sum.cu:13"
  std::string duration;  // empty if it was not made
  std::string outcome;   // "1.66x faster", "no difference", or why it was not made
};
std::vector<ExperimentRow> experiment_rows(const LaunchReport& launch);

// How well memory and arithmetic overlap, if both were timed alone; otherwise "".
std::string overlap_text(const Report& report, const LaunchReport& launch);

}  // namespace warpgauge
