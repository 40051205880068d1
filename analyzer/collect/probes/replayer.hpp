#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "collect/measurer.hpp"
#include "collect/probes/time_budget.hpp"
#include "collect/snapshot/rewinder.hpp"

namespace warpgauge {

struct SavedLaunch {
  std::shared_ptr<Kernel> kernel;
  std::shared_ptr<Checkpoint> checkpoint;
  // Seconds: those of the program's own launch, until a replay has been timed. A run includes restoring its memory.
  double kernel_time = 0, run_time = 0;
};

using LaunchIndices = std::vector<std::size_t>;

// The seconds that it takes to replay some launches once each.
struct ReplayCost {
  double kernels = 0;
  double runs = 0;  // with restoring their memory
};

// Saved launches, and the steps of replaying them that all probes share. A launch is named by its index.
class Replayer {
 public:
  // The rewinder has the launches' checkpoints, in the same order.
  Replayer(const Hardware& on, const Request& asked, Reporter& to, const TimeBudget& within,
           std::vector<SavedLaunch>& saved, Rewinder& memory)
      : hardware(on), request(asked), reporter(to), budget(within), launches(saved), rewinder(memory) {}

  Launch& record(std::size_t i) { return launches[i].kernel->record; }
  // The launches that have not been skipped.
  [[nodiscard]] LaunchIndices live() const;
  // A DeviceError or a Skip from `step` fails only that launch. `what` starts the text of a DeviceError's problem.
  void for_each_live(Status on_failure, const char* what, const std::function<void(std::size_t)>& step);
  [[nodiscard]] ReplayCost cost_of(const LaunchIndices& indices) const;

  // Other kernels, such as those that check memory, replace what the cache holds.
  enum class Cache { disturbed, as_left_by_a_replay };
  // Restores the launch's memory and evicts L2. If the request wants no eviction, it warms a disturbed cache instead,
  // with an unmeasured run.
  void restore(std::size_t i, Cache cache);
  // Runs the launch and waits for it. Returns nanoseconds.
  double run_timed(std::size_t i);
  // For all that CUPTI does to count these launches. It patches no kernel of a closed library.
  void while_patching(const LaunchIndices& indices, const std::function<void()>& step);
  // Waits for a launch that a profiler slows down.
  void await_instrumented();

  void show_progress(const LaunchIndices& indices, const std::string& activity, double seconds_left);
  void note(std::size_t i, NoteCode code, const std::string& text) { add_once(record(i).notes, {code, text}); }

  const Hardware& hardware;
  const Request& request;
  Reporter& reporter;
  const TimeBudget& budget;
  std::vector<SavedLaunch>& launches;
  Rewinder& rewinder;

 private:
  void await(Seconds bound);
};

}  // namespace warpgauge
