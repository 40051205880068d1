#pragma once

#include <vector>

#include "base/text.hpp"

namespace warpgauge {

// Measured on an H100.
inline constexpr double batch_ns = 300e6;  // enabling a profiler
inline constexpr double pass_ns = 11e6;
inline constexpr double launch_in_pass_ns = 1.2e6;

// What a launch still lacks.
struct Demand {
  Strings counters;  // sorted
  double kernel_ns = 0;
};

// Launches that share their passes.
struct Batch {
  std::vector<std::size_t> launches;  // indices of demands, in order
  Strings counters;                   // sorted
};

// Whether a cheap first round is likely to save these launches more than changing the counters for a second one costs.
bool rounds_pay(const std::vector<double>& kernel_ns);

// Puts each launch that lacks counters into one batch that has all of them. A pass has a high fixed cost, so a launch
// joins a batch with more counters than it needs, unless it is slow or many launches need as little.
std::vector<Batch> schedule_round(const std::vector<Demand>& demands);

}  // namespace warpgauge
