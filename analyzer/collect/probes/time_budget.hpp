#pragma once

#include <vector>

#include "base/scope_exit.hpp"
#include "collect/device.hpp"

namespace warpgauge {

// The time that measuring may add to a process.
class TimeBudget {
 public:
  explicit TimeBudget(double seconds = 0) : whole_(seconds) {}  // 0: no limit

  // Time counts while the result lives.
  [[nodiscard]] auto spend() {
    since_ = Clock::now();
    return ScopeExit([this] {
      spent_ = whole_ - left();
      since_.reset();
    });
  }
  [[nodiscard]] bool allows(double seconds) const { return whole_ == 0 || seconds <= left(); }
  // Work that was planned to fit may run a little over, since stopping loses all of its passes.
  [[nodiscard]] bool is_far_exceeded() const { return !allows(-whole_ / 4); }
  // "Its instructions were not counted" and the like.
  [[nodiscard]] Problem problem(const std::string& missing) const;

 private:
  using Clock = std::chrono::steady_clock;
  [[nodiscard]] double left() const { return whole_ - spent_ - (since_ ? Seconds(Clock::now() - *since_).count() : 0); }

  double whole_;
  double spent_ = 0;
  std::optional<Clock::time_point> since_;
};

// Seconds that replaying some launches is likely to take.
struct ReplayCost {
  // `run` includes restoring the launch's memory.
  void add(double kernel, double run);
  [[nodiscard]] double of_passes(std::uint32_t passes) const;
  [[nodiscard]] double of_instruction_counts() const;

  double runs = 0, kernels = 0;  // of each launch once
  std::size_t launches = 0;
};

// What fits into a budget that is too small for everything.
struct Frugality {
  std::optional<std::size_t> counters;  // which of the choices
  bool count_instructions = false;
};
// `passes` are those of ever larger sets of counters. The smallest comes first, then instruction counts, then the rest.
Frugality make_do(const TimeBudget& budget, const ReplayCost& cost, const std::vector<std::uint32_t>& passes,
                  bool wants_instructions);

}  // namespace warpgauge
