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

// Where a launch stands in a run. An autotuner's number of trials changes from run to run, but the number of times
// it reads its timers does not, so launches are counted from the latest reading.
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
  bool only_final = false;
  std::map<std::string, Position> final_launches;  // by mangled name, from a listing run

  [[nodiscard]] bool uses_ranges() const { return !nvtx_include.empty() || !nvtx_exclude.empty(); }
  [[nodiscard]] bool admits(const OpenRanges& open) const {
    return (nvtx_include.empty() || any_filter_matches(nvtx_include, open)) && !any_filter_matches(nvtx_exclude, open);
  }
  [[nodiscard]] bool admits(const Scope& scope) const {
    return (from_start || scope.profiling) && admits(scope.ranges);
  }
  [[nodiscard]] bool chooses_by_more_than_names() const {
    return skip > 0 || count > 0 || !devices.empty() || uses_ranges() || !from_start || only_final;
  }
  [[nodiscard]] bool leaves_kernels_out() const {
    return !include.empty() || !exclude.empty() || chooses_by_more_than_names();
  }
  bool operator==(const Selection&) const = default;
};

// Launches of one kind, by their `like_before`.
struct Pick {
  KernelShape shape;
  std::vector<std::uint64_t> launches;
};

enum class Task {
  kernel_replay,
  single_pass,  // one run of application replay
  listing,      // count the matching launches, and measure nothing
  timeline,
};

// What the launcher asks of the collector in one process.
struct Request {
  Task task = Task::kernel_replay;
  Selection selection;
  bool collect_counters = true;
  bool count_instructions = false;
  bool sample = false;
  Strings candidate_counters;  // the collector says which of these the chip lacks, and is then given the plan
  bool in_rounds = false;      // it may measure a first round, and then ask the launcher what else each launch needs
  Strings instruction_counters;
  std::uint32_t pass = 0;  // for single_pass
  int timed_repeats = 5;
  bool evict_l2 = true;
  bool defer = true;
  bool defer_first = false;
  bool kill = false;
  double timeout_seconds = 10;
  double budget_seconds = 0;  // 0: no limit
  // A later run measures only the selected launches in this range.
  std::uint64_t first_sequence = 0, last_sequence = UINT64_MAX;
  std::optional<std::vector<Pick>> picks;  // or only these, which a trace has chosen
  bool find_origins = false;
  bool trace = false;  // with kernel replay: time the program's own launches too
  // Of a timeline. Counters are sampled if there are candidates; with no interval, it grows as the run goes on.
  std::uint64_t sampling_interval_ns = 0;

  [[nodiscard]] bool only_samples() const { return sample && !collect_counters && !count_instructions; }
};

// The counters to collect on one chip. All lists are sorted.
struct CounterPlan {
  Strings counters;
  Strings first_round;              // the few of them to start with, where rounds pay
  std::vector<Strings> if_pressed;  // ever larger parts of them, for when the time budget is too small for all
  bool is_taken = false;            // another process of the program is sampling this GPU
};

// The interface "which counters has this chip".
class CounterList {
 public:
  virtual ~CounterList() = default;
  [[nodiscard]] virtual bool has(const std::string& counter) const = 0;
};

}  // namespace warpgauge
