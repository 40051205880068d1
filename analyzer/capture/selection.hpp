#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "capture/kernel_name.hpp"
#include "capture/trace.hpp"

namespace warpgauge {

// The position of a launch, in a form that is the same in every run. An autotuner's number of trial launches varies
// from run to run, but the number of times it reads its timers does not, so launches are counted from the latest
// reading.
struct Position {
  std::uint64_t timer_readings = 0;
  std::uint64_t launch = 0;
  auto operator<=>(const Position&) const = default;
};

struct Selection {
  Strings include, exclude;  // regexes
  NameBase name_base = NameBase::function;
  std::uint64_t skip = 0;
  std::uint64_t count = 0;  // 0: no limit
  bool all_launches = false;
  std::vector<int> devices;  // empty: all
  Strings nvtx_include, nvtx_exclude;
  bool from_start = true;
  // The window of --delay and --duration, in seconds. It takes the place of cudaProfilerStart and cudaProfilerStop.
  double delay = 0, duration = 0;
  bool only_final = false;
  std::map<std::string, Position> final_launches;  // by mangled name; found by an earlier run that only lists launches

  [[nodiscard]] bool has_window() const { return delay > 0 || duration > 0; }
  [[nodiscard]] bool waits_for_start() const { return !from_start || has_window(); }
  [[nodiscard]] bool uses_ranges() const { return !nvtx_include.empty() || !nvtx_exclude.empty(); }
  [[nodiscard]] bool admits(const OpenRanges& open) const {
    return (nvtx_include.empty() || any_filter_matches(nvtx_include, open)) && !any_filter_matches(nvtx_exclude, open);
  }
  [[nodiscard]] bool admits(const Scope& scope) const {
    return (!waits_for_start() || scope.profiling) && admits(scope.ranges);
  }
  [[nodiscard]] bool chooses_by_more_than_names() const {
    return skip > 0 || count > 0 || !devices.empty() || uses_ranges() || waits_for_start() || only_final;
  }
  [[nodiscard]] bool leaves_kernels_out() const {
    return !include.empty() || !exclude.empty() || chooses_by_more_than_names();
  }
  bool operator==(const Selection&) const = default;
};

}  // namespace warpgauge
