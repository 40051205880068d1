#pragma once

#include "base/scope_exit.hpp"
#include "collect/device.hpp"

namespace warpgauge {

// The time that measuring may add to a process.
class TimeBudget {
 public:
  explicit TimeBudget(double seconds = 0, double spent = 0) : whole_(seconds), spent_(spent) {}  // 0: no limit

  // Time is charged to the budget for as long as the returned object lives.
  [[nodiscard]] auto spend() {
    since_ = Clock::now();
    return ScopeExit([this] {
      spent_ = whole_ - left();
      since_.reset();
    });
  }
  [[nodiscard]] double spent() const { return whole_ - left(); }
  [[nodiscard]] bool allows(double seconds) const { return whole_ == 0 || seconds <= left(); }
  // Work that was planned to fit may run a little over, since stopping loses all of its passes.
  [[nodiscard]] bool is_far_exceeded() const { return !allows(-whole_ / 4); }
  // `missing` starts the sentence: "Its instructions were not counted".
  [[nodiscard]] Problem problem(const std::string& missing) const;

 private:
  using Clock = std::chrono::steady_clock;
  [[nodiscard]] double left() const { return whole_ - spent_ - (since_ ? Seconds(Clock::now() - *since_).count() : 0); }

  double whole_;
  double spent_;
  std::optional<Clock::time_point> since_;
};

}  // namespace warpgauge
