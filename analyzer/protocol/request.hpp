#pragma once

// What the launcher asks a collector to measure.

#include "base/host_clock.hpp"
#include "capture/selection.hpp"

namespace warpgauge {

// Chosen launches of one kernel and shape, each named by how many such launches came before it (`like_before`).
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
  bool experiments = false;       // ask the launcher which experiments the measured launches need
  bool probes_addresses = false;  // likewise, which of them the address probe is to run
  Strings candidate_counters;     // the collector says which of these the chip lacks, and is then given the plan
  bool in_rounds = false;         // it may measure a first round, and then ask the launcher what else each launch needs
  Strings instruction_counters;
  std::uint32_t pass = 0;  // for single_pass
  int timed_repeats = 5;
  bool evict_l2 = true;
  bool defer = true;
  bool defer_first = false;
  bool prefers_runner = false;  // as a block does: a runner keeps its counters configured for the next one
  bool kill = false;
  double timeout_seconds = 10;
  double budget_seconds = 0;  // 0: no limit
  // A later run measures only the selected launches in this range.
  std::uint64_t first_sequence = 0, last_sequence = UINT64_MAX;
  std::optional<std::vector<Pick>> picks;  // or only these, which a trace has chosen
  bool find_origins = false;
  bool trace = false;  // with kernel replay: trace the program too, and count the overhead
  // When the launcher started the program, in seconds on the steady clock. The selection's window counts from then.
  double started_at = 0;
  // Of a timeline. Counters are sampled if there are candidates; with no interval, it grows as the run goes on.
  std::uint64_t sampling_interval_ns = 0;
  // With kernel replay: write each selected launch to a capsule in this folder, and measure nothing.
  std::string capsule_folder;
  bool lifts_all_memory = false;  // and not only what the launch's pointers lead to
  std::string protocol;           // see handshake.hpp

  [[nodiscard]] double seconds_into_window() const { return steady_seconds() - started_at - selection.delay; }
  [[nodiscard]] std::optional<double> window_end() const {
    return selection.duration > 0 ? std::optional(started_at + selection.delay + selection.duration) : std::nullopt;
  }
  [[nodiscard]] bool only_samples() const { return sample && !collect_counters && !count_instructions; }
};

// The counters to collect on one chip. All lists but the last are sorted.
struct CounterPlan {
  Strings counters;
  Strings first_round;           // the few to start with, when measuring in rounds
  std::vector<Strings> subsets;  // of increasing size, for when the time budget is too small for all
  Strings one_pass;              // for a launch that cannot be replayed; the most telling first
  bool is_taken = false;         // another process of the program is sampling this GPU
  bool operator==(const CounterPlan&) const = default;
};

// Which counters a chip has.
class CounterList {
 public:
  virtual ~CounterList() = default;
  [[nodiscard]] virtual bool has(const std::string& counter) const = 0;
};

}  // namespace warpgauge
