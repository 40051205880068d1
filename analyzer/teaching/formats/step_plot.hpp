#pragma once

#include "teaching/sitting.hpp"
#include "view/text/plot.hpp"

namespace warpgauge {

// A prediction's curve and the measurements beside it, for any format to draw. The step must outlive this object.
struct StepPlot {
  // That of the step's prediction with this index. Nothing if the sweep has too few values to draw.
  static std::optional<StepPlot> of(const Lesson& lesson, const StepResult& step, std::size_t index);

  // Not a number beyond the sweep.
  [[nodiscard]] double predicted_at(double at) const;

  std::string title;
  Plot::Axis x, y;
  std::map<double, const CheckedPrediction*> points;  // by x
  const std::map<int, double>* stairs = nullptr;      // empty unless the curve is drawn as steps
};

}  // namespace warpgauge
