#pragma once

#include <atomic>
#include <functional>
#include <string>

#include "base/files.hpp"

namespace warpgauge {

// A machine-wide lock on a GPU's counters, granted in order of arrival to the collectors of all users. It is built on
// fcntl record locks, which end with their process and are not inherited by its children.
class GpuLock {
 public:
  explicit GpuLock(const Path& lock_file);

  // Calls `on_wait` once if it has to wait. Throws Skip if the wait times out.
  void acquire(const std::function<void()>& on_wait);
  void release();
  [[nodiscard]] bool held() const { return held_; }
  [[nodiscard]] bool others_wait() const;

 private:
  void wait_in_queue(const std::function<void()>& on_wait);

  Descriptor file_;
  std::atomic<bool> held_{false};
};

inline Path gpu_lock_file(const std::string& uuid) { return "/tmp/warpgauge-" + uuid + ".lock"; }
inline constexpr const char* waiting_for_gpu_lock =
    "waiting for another warpgauge run to finish with the GPU's counters";

}  // namespace warpgauge
