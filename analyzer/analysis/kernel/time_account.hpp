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
  // An experiment's gain, less the parts of those that changed some of the same instructions.
  [[nodiscard]] double own_part(double gain, const ExperimentResult& experiment) const;
  [[nodiscard]] double left() const { return left_; }
  [[nodiscard]] double gap() const { return gap_; }
  // The floor, the findings' parts in their order, and the unexplained rest.
  [[nodiscard]] std::vector<TimePart> parts(const std::vector<Finding>& findings) const;

 private:
  double floor_, gap_, left_;
  double counted_ = 0;  // the sum of such parts
  std::vector<std::pair<const Experiment*, double>> measured_parts_;
};

}  // namespace warpgauge
