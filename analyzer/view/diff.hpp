#pragma once

// What the formats show of a comparison of two captures.

#include "analysis/compare/comparison.hpp"

namespace warpgauge {

// A part of the time account or a metric that changed.
struct ChangedFigure {
  std::string prefix;  // "Time: ", "Stall: " or "", for a table that mixes them
  std::string title, before, after;
  const Metric* metric = nullptr;  // null for a part of the account
};

// The parts of the account come first.
std::vector<ChangedFigure> changed_figures(const KernelChange& change);
// A row for each source line that changed: its place, its cost before and after, and its text.
std::vector<Strings> changed_lines(const KernelChange& change);
// What that cost is.
const char* changed_lines_title(const KernelChange& change);
// The kernel's name, and what differs between its two sides: "transpose<0> -> transpose<1>".
std::string pair_name(const KernelChange& change);
const std::string& direction_name(const KernelChange& change);
// Nothing if the times cannot be compared.
std::optional<double> speedup_of(const KernelChange& change);
// Each with its shape.
Strings launch_names(const std::vector<const LaunchReport*>& launches);

}  // namespace warpgauge
