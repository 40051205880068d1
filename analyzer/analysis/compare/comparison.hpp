#pragma once

#include "analysis/compare/line_changes.hpp"
#include "analysis/compare/timing.hpp"
#include "base/pattern.hpp"

namespace warpgauge {

struct KernelChange {
  enum class Direction { faster, slower, noise, not_comparable };
  struct Metric {
    const warpgauge::Metric* metric;
    double before, after;
  };

  struct Part {
    std::string cause;
    double before = 0, after = 0;
  };

  const LaunchReport* before = nullptr;
  const LaunchReport* after = nullptr;
  std::optional<double> before_ns, after_ns;
  Direction direction = Direction::not_comparable;
  std::string summary;          // "2.24x faster", "within noise (3.1%)", or why the times cannot be compared
  std::vector<Part> account;    // the parts of the time accounts that changed, the largest change first
  std::vector<Metric> metrics;  // the few that changed most, beyond noise
  std::vector<const Finding*> fixed, introduced;
  LineChanges lines{};  // empty unless the time has changed
};
inline const Strings direction_names{"faster", "slower", "noise", "not_comparable"};

// The comparison of two reports. Both reports must outlive this object.
struct RunComparison {
  // If `pairs` is not empty, only those kernels are compared: each pair names one kernel of the earlier report and one
  // of the later. Throws InputError.
  RunComparison(const Report& before_report, const Report& after_report,
                const std::vector<std::pair<Pattern, Pattern>>& pairs);

  const Report& before;
  const Report& after;
  std::string before_name, after_name;  // labels for the two runs in the output
  bool is_paired;                       // `pairs` were given, and `changes` has their order
  std::vector<KernelChange> changes;    // otherwise, the largest change in time first
  std::vector<const LaunchReport*> only_before, only_after;
};

// Whether the total time of the launches in `later` exceeds that in `earlier` by more than the noise threshold of
// `diff`.
bool takes_longer(const Report& later, const Report& earlier);

}  // namespace warpgauge
