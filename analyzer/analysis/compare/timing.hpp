#pragma once

#include <optional>
#include <string>

#include "analysis/kernel/report.hpp"

namespace warpgauge {

// A duration with what is needed to compare it.
struct Timing {
  enum class Change {
    none,
    faster,
    slower,
    scattered,    // the repeats cannot tell
    more_cycles,  // in no more time, at clocks that cannot be trusted to explain it
  };

  // The launch with the median duration; null if none was timed.
  static const LaunchReport* typical_launch(const Report& report, const KernelSummary& kernel);
  static std::optional<Timing> of(const Report& report, const KernelSummary& kernel);
  // The sum over all launches, with the spread and clock of the kernel that takes the most of it.
  static std::optional<Timing> of_all(const Report& report);

  // Why the two cannot be compared, or "".
  [[nodiscard]] std::string incomparable_with(const Timing& later) const;
  // Further than a GPU's own clock drifts, so the time at the lower one probably includes other processes' turns.
  [[nodiscard]] bool clocks_are_far_apart(const Timing& other) const;
  // The largest rise, in nanoseconds, that noise or a slower clock can explain.
  [[nodiscard]] double tolerance(const Timing& later, double least_share) const;
  [[nodiscard]] Change change_to(const Timing& later, double least_share) const;

  double nanoseconds = 0;
  std::optional<double> spread, clock_hz;
  std::string device, cache_control;
  bool shared_gpu = false;
};

}  // namespace warpgauge
