#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>

#include "collect/device.hpp"

namespace warpgauge {

// Every call that gives the GPU work passes through; a measurement closes it. Unlike std::shared_mutex, a thread that
// wants to close it is not starved by threads that keep launching, and it can go on without those that stay inside.
// Both ways of holding it end with their object, so no exception leaves a thread inside, or the gate closed.
class CallGate {
  struct Leave {
    void operator()(CallGate* gate) const {
      const std::lock_guard lock(gate->mutex_);
      if (--gate->inside_ == 0 && gate->closed_) gate->changed_.notify_all();
    }
  };
  struct Open {
    void operator()(CallGate* gate) const {
      const std::lock_guard lock(gate->mutex_);
      gate->closed_ = false;
      gate->changed_.notify_all();
    }
  };

 public:
  using Pass = std::unique_ptr<CallGate, Leave>;
  // Only one exists at a time.
  struct Closure {
    std::unique_ptr<CallGate, Open> held;
    bool alone = false;  // no call is under way
  };

  [[nodiscard]] Pass enter() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return !closed_; });
    ++inside_;
    return Pass(this);
  }

  // Waits for another closure for as long as it takes, but only for `bound` for calls that are under way.
  [[nodiscard]] Closure close(Seconds bound) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return !closed_; });
    closed_ = true;
    const bool alone = counts_calls_ && changed_.wait_for(lock, bound, [this] { return inside_ == 0; });
    return {std::unique_ptr<CallGate, Open>(this), alone};
  }

  // For when the ends of calls will no longer be seen: from now on, no closure waits for them, or is alone.
  void stop_counting_calls() {
    const std::lock_guard lock(mutex_);
    counts_calls_ = false;
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  int inside_ = 0;
  bool closed_ = false;
  bool counts_calls_ = true;
};

}  // namespace warpgauge
