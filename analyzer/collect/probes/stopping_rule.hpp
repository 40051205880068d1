#pragma once

#include <algorithm>
#include <vector>

#include "capture/capture.hpp"

namespace warpgauge {

// Decides when a launch has been timed often enough: after the repeats that were asked for, or a few more while their
// spread is wide, since that would widen the tolerance of every comparison. A long kernel gets only two.
class StoppingRule {
 public:
  explicit StoppingRule(int repeats) : repeats_(static_cast<std::size_t>(repeats)) {}

  // `timings` are all that the launch has so far, in nanoseconds. There is at least one.
  [[nodiscard]] bool is_met(const std::vector<double>& timings) const {
    if (timings.back() > long_kernel_ns && timings.size() >= repeats_of_a_long_kernel) return true;
    if (timings.size() < repeats_) return false;
    return timings.size() >= most_repeats || middle_range(timings) <= wide_share * timings.back() + event_jitter_ns;
  }

  [[nodiscard]] std::size_t likely_repeats(double kernel_ns) const {
    return kernel_ns > long_kernel_ns ? std::min(repeats_, repeats_of_a_long_kernel) : repeats_;
  }

 private:
  static constexpr double long_kernel_ns = 2e8;
  static constexpr std::size_t repeats_of_a_long_kernel = 2;
  static constexpr std::size_t most_repeats = 15;
  static constexpr double wide_share = 0.03;
  static constexpr double event_jitter_ns = 1000;

  std::size_t repeats_;
};

}  // namespace warpgauge
