#pragma once

#include "analysis/kernel/report.hpp"

namespace warpgauge {

// Gives the time above a launch's floor to its findings. Each in turn gets what it claims, as far as any is left; the
// rest of its claim overlaps the earlier ones.
class TimeAccount {
 public:
  TimeAccount(double duration, double floor) : floor_(floor), gap_(duration - floor), left_(gap_) {}

  // Warnings come before notes. Among either, what was measured comes before what was counted or estimated.
  void give_to(std::vector<Finding*> findings);
  [[nodiscard]] double left() const { return left_; }
  [[nodiscard]] double gap() const { return gap_; }
  // The floor, the findings' parts from the largest on, and the unexplained rest.
  [[nodiscard]] std::vector<TimePart> parts(const std::vector<Finding>& findings) const;

 private:
  double floor_, gap_, left_;
};

}  // namespace warpgauge
