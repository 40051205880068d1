#pragma once

#include <map>
#include <memory>

#include "collect/cupti/collector/runner_client.hpp"
#include "collect/cupti/tracking/hooks.hpp"
#include "collect/replay/kernel_replay.hpp"

namespace warpgauge {

// Everything that measuring in one context takes.
struct ContextResources {
  ContextResources(CUcontext context, ProcessState& process) : device(context, process), store(device) {}
  void release_counters() const;

  CudaDevice device;
  ChunkStore store;
  std::unique_ptr<RangeCounters> counters;
  std::unique_ptr<InstructionProfiler> sampler, instruction_counter;
  std::unique_ptr<Runner> runner;
  std::unique_ptr<Measurer> measurer;
};

// Runs a step that replays. If the program's memory cannot be restored, the process ends here, while the gate is still
// closed.
void or_stop_the_program(Reporter& reporter, const std::function<void()>& replay);

// The resources of all contexts, for one session. Only the active context holds launches, memory or counters. Apart
// from `prepare` and `held`, its functions may be called only with the gate closed.
class SessionResources {
 public:
  SessionResources(const Request& request, Reporter& reporter, ProcessState& process);

  // Tells the launcher of the device, and starts building its counter configuration in the background.
  // False if that was done before.
  bool prepare(int ordinal);
  void wait_for_preparation();
  // Tells another launcher of the prepared devices. False if it wants other counters than they were prepared with.
  bool serves_the_same_plan();
  [[nodiscard]] bool expects_cached_config() const { return cache_.has_entry(); }
  // The context must be current.
  ContextResources& activate(CUcontext context);
  // `what` has bits of `Held`. Deferred launches are released by replaying them.
  void release(unsigned what);
  // Replays the deferred launches, knowing that none will follow.
  void replay_last_launches();
  void abandon_launches(const Problem& reason);
  // Call it after each use of the active context's measurer.
  void update_held();

  TimeBudget& budget() { return budget_; }
  [[nodiscard]] unsigned held() const { return held_; }
  [[nodiscard]] bool wanted_by_others() const;

 private:
  struct Prepared {
    DeviceInfo info;
    CounterPlan plan;
    std::shared_future<CounterConfig> config;
    std::future<void> cached;
  };

  const Request& request_;
  Reporter& reporter_;
  ProcessState& process_;
  std::string cache_key_;  // the start of both caches' keys
  ConfigCache cache_, unpatched_cache_;
  TimeBudget budget_{request_.budget_seconds};
  mutable std::mutex mutex_;  // guards `prepared_` and changes of `active_`
  std::map<int, Prepared> prepared_;
  std::map<CUcontext, std::unique_ptr<ContextResources>> by_context_;
  ContextResources* active_ = nullptr;
  std::atomic<unsigned> held_{0};
};

}  // namespace warpgauge
