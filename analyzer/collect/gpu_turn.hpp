#pragma once

#include <atomic>
#include <functional>
#include <string>

#include "base/files.hpp"

namespace warpgauge {

// Makes the collectors on one machine take turns at a GPU's counters in order of arrival, whoever runs them. It rests
// on record locks, which die with their process and do not pass to its children.
class GpuTurn {
 public:
  explicit GpuTurn(const Path& lock_file);

  // Calls `on_wait` once if it has to wait. Throws Skip if the turn does not come.
  void take(const std::function<void()>& on_wait);
  void give_up();
  [[nodiscard]] bool held() const { return held_; }
  [[nodiscard]] bool others_wait() const;

 private:
  void wait_for_turn(const std::function<void()>& on_wait);

  Descriptor file_;
  std::atomic<bool> held_{false};
};

inline Path turn_file(const std::string& uuid) { return "/tmp/warpgauge-" + uuid + ".lock"; }
inline constexpr const char* waiting_for_turn = "waiting for another warpgauge run to finish with the GPU's counters";

}  // namespace warpgauge
