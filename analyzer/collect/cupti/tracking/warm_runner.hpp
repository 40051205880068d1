#pragma once

#include <atomic>
#include <mutex>
#include <set>

#include "protocol/runner_process.hpp"

namespace warpgauge {

// A runner of this process. It outlasts a session, so that the next one finds its counters configured, and it ends by
// itself after a short idle time. Thread-safe.
class WarmRunner {
 public:
  struct State {
    State(const Path& program, SpawnOptions options) : process(program, std::move(options)) {}
    RunnerProcess process;
    std::set<std::string> cubins;  // that it has been sent
    bool has_context = false, has_measured = false;
  };
  // Keeps other threads from stopping the runner.
  using Lock = std::unique_lock<std::recursive_mutex>;

  Lock lock() { return Lock(mutex_); }
  // Starts it, unless it is running. Throws Error.
  State& start();
  // That of the last `start`, which may have ended.
  RunnerProcess& current() { return state_->process; }
  // Returns once its GPU memory is free.
  void stop();
  bool has_context();
  bool has_measured();
  // Quick. If it has ended by itself, this stays true until the next call of another function.
  [[nodiscard]] bool may_be_running() const { return is_started_; }

  Path program;

 private:
  std::recursive_mutex mutex_;
  std::unique_ptr<State> state_;
  std::atomic<bool> is_started_{false};
};

// The address probe needs a runner of its own.
struct WarmRunners {
  WarmRunner& for_task(RunnerTask task) { return task == RunnerTask::probe_addresses ? for_addresses : usual; }
  unsigned contexts() { return (usual.has_context() ? 1U : 0U) + (for_addresses.has_context() ? 1U : 0U); }
  [[nodiscard]] bool may_be_running() const { return usual.may_be_running() || for_addresses.may_be_running(); }
  void stop();

  WarmRunner usual, for_addresses;
};

}  // namespace warpgauge
