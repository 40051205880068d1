#pragma once

#include <condition_variable>
#include <mutex>

#include "replay/device.hpp"

namespace warpgauge {

// Every call that gives the GPU work passes through; a measurement closes it. Unlike std::shared_mutex, a thread that
// wants to close it is not starved by threads that keep launching.
class Gate {
 public:
  void enter() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return !closed_ || removed_; });
    ++inside_;
  }

  void leave() {
    const std::lock_guard lock(mutex_);
    if (--inside_ == 0 && closed_) changed_.notify_all();
  }

  // Waits for another measurement for as long as it takes, but only for `bound` for calls that are under way.
  // False if some still are; the gate is closed either way.
  bool close(Seconds bound) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return !closed_ || removed_; });
    closed_ = true;
    return changed_.wait_for(lock, bound, [this] { return inside_ == 0 || removed_; }) && !removed_;
  }

  // Lets everyone through for good.
  void remove() {
    const std::lock_guard lock(mutex_);
    removed_ = true;
    changed_.notify_all();
  }

  void open() {
    const std::lock_guard lock(mutex_);
    closed_ = false;
    changed_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  int inside_ = 0;
  bool closed_ = false;
  bool removed_ = false;
};

}  // namespace warpgauge
