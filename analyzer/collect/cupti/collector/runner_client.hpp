#pragma once

#include "collect/cupti/counters/range_counters.hpp"
#include "collect/probes/time_budget.hpp"
#include "collect/replay/runner.hpp"

namespace warpgauge {

// Hands jobs to the process's runner, and passes on what that reports. A job that faults or gives another result is
// tried again with more memory, and a runner that has ended is replaced.
class RunnerClient final : public Runner {
 public:
  struct Shared {
    const Request& request;
    Reporter& reporter;
    TimeBudget& budget;
    WarmRunners& runners;
    const RangeCounters& counters;
  };
  // `release_counters` must give up this process's own hold on the GPU's counters.
  RunnerClient(const Shared& session, DeviceInfo device, CounterPlan plan, std::function<void()> release_counters)
      : session_(session),
        device_(std::move(device)),
        plan_(std::move(plan)),
        release_counters_(std::move(release_counters)) {}

  void run(RunnerTask task, const std::vector<RunnerJob*>& jobs) override;
  bool has_measured() override { return session_.runners.usual.has_measured(); }

 private:
  struct Attempt {
    RunnerJob* job;
    bool is_wide = false;
  };
  using Attempts = std::vector<Attempt>;

  WarmRunner& runner() { return session_.runners.for_task(task_); }
  void measure_all(Attempts attempts);
  bool send(Attempts& attempts);
  // Returns the event that ended the command.
  message::RunnerEvent follow(Attempts& attempts);
  void pass_on(Message& message, const Attempts& attempts);
  message::NextExperiments ask_for_more(const message::ExperimentsDone& done, const Attempts& attempts);
  static void give_up(const Attempts& attempts, const message::LaunchNote& failed);
  static void reject(Attempt& attempt, const std::string& why);

  Shared session_;
  DeviceInfo device_;
  CounterPlan plan_;
  std::function<void()> release_counters_;
  RunnerTask task_ = RunnerTask::measure;
};

}  // namespace warpgauge
