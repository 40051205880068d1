#pragma once

// Replaying in the runner, a process of our own. It works on copies, so the program's memory is only ever read.

#include "collect/measurer.hpp"
#include "collect/snapshot/checkpoint.hpp"

namespace warpgauge {

// A launch or a graph for the runner.
struct RunnerJob {
  // Call it right after the kernel has run. Throws Skip if its code cannot be had.
  void add_kernel(const Kernel& kernel, bool is_selected);
  // Fills in the memory of `work`: what the pointers lead to, or else all that was saved. Returns the buffers that hold
  // the copies. Throws Skip if the GPU had no room for a copy of what the pointers lead to.
  std::set<Span> choose_memory(bool all_that_was_saved);

  const Checkpoint* checkpoint = nullptr;
  SavedWork work{};
  std::vector<std::shared_ptr<const Code>> cubins{};
  std::optional<Problem> failure{};  // why the runner could not measure it
};

class Runner {
 public:
  virtual ~Runner() = default;
  // With the device idle. A launch that is reported as done is taken out of its step. A job with any that are left gets
  // a failure. For the later tasks, each step must have its first experiments, or its plan for the address probe.
  virtual void run(RunnerTask task, const std::vector<RunnerJob*>& jobs) = 0;
  // Whether it is running, and has the counters set up.
  virtual bool has_measured() = 0;
};

// Says that a launch needs the runner, and then `failure`.
Problem without_runner(const Problem& need, const Problem& failure);
Problem closed_code();

// Asks the launcher which of these measured launches need experiments, and has the runner make them.
void make_experiments(std::vector<RunnerJob> jobs, Runner& runner, Reporter& reporter);
// The same for the address probe.
void probe_addresses(std::vector<RunnerJob> jobs, Runner& runner, Reporter& reporter);

}  // namespace warpgauge
