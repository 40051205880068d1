#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>

#include "collect/device.hpp"

namespace warpgauge {

// A readers-writer lock around the program's GPU work. Each driver call that gives the GPU work holds a shared lock,
// and a measurement "closes the gate" by taking the exclusive one. Unlike with std::shared_mutex, threads that keep
// launching cannot starve a measurement, and `close` returns after a timeout even if some call has not ended.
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
  using SharedLock = std::unique_ptr<CallGate, Leave>;
  // Only one exists at a time.
  struct ExclusiveLock {
    std::unique_ptr<CallGate, Open> held;
    bool alone = false;  // no other thread is inside a driver call
  };

  [[nodiscard]] SharedLock enter() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return !closed_; });
    ++inside_;
    return SharedLock(this);
  }

  // Waits without limit for another exclusive lock, but at most `bound` for the calls that are in progress.
  [[nodiscard]] ExclusiveLock close(Seconds bound) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return !closed_; });
    closed_ = true;
    const bool alone = counts_calls_ && changed_.wait_for(lock, bound, [this] { return inside_ == 0; });
    return {std::unique_ptr<CallGate, Open>(this), alone};
  }

  // Call this before CUPTI's callbacks are turned off, since shared locks are then never released. From now on `close`
  // does not wait for them, and `alone` is false.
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
