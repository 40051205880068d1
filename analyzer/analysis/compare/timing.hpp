#pragma once

#include <optional>
#include <string>

#include "analysis/kernel/report.hpp"

namespace warpgauge {

// A duration, with the conditions under which it was measured: spread, clock, device and cache mode.
struct Timing {
  enum class Change {
    none,
    faster,
    slower,
    scattered,    // the repeats vary too much to decide
    more_cycles,  // more cycles in no more time, with a clock reading that is suspect
  };

  // The launch with the median duration; null if none was timed.
  static const LaunchReport* typical_launch(const Report& report, const KernelSummary& kernel);
  static std::optional<Timing> of(const Report& report, const KernelSummary& kernel);
  // The total duration of all launches. The spread and clock are those of the kernel with the largest total time.
  static std::optional<Timing> of_all(const Report& report);

  // Why the two cannot be compared, or "".
  [[nodiscard]] std::string incomparable_with(const Timing& later) const;
  // Whether the two clock readings differ by more than a GPU's clock can drift. If so, the run with the lower reading
  // was probably time-sliced with other processes, and its duration includes their time slices.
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
