#include "teaching/formats/step_plot.hpp"

#include <cmath>

namespace warpgauge {

std::optional<StepPlot> StepPlot::of(const Lesson& lesson, const StepResult& step, std::size_t index) {
  const Lesson::Prediction& prediction = step.step->predictions[index];
  const bool logarithmic = prediction.logarithmic;
  std::map<double, const CheckedPrediction*> points;
  Plot::Axis y{logarithmic ? HUGE_VAL : 0, 0, logarithmic, prediction.measured.unit};
  for (const auto& point : step.points) {
    const CheckedPrediction& comparison = point.comparisons[index];
    const auto [low, high] = std::minmax(comparison.predicted.number, comparison.measured.number);
    if (comparison.agreement >= Agreement::unknown || !comparison.x.present()) continue;
    if (logarithmic && std::min(low, comparison.x.number) <= 0) continue;
    points[comparison.x.number] = &comparison;
    y.low = std::min(y.low, logarithmic ? std::pow(10, std::floor(std::log10(low))) : low);
    y.high = std::max(y.high, logarithmic ? std::pow(10, std::ceil(std::log10(high))) : high);
  }
  if (points.size() < 2 || !(y.low < y.high)) return std::nullopt;
  // Span at least two decades: the plot would label a narrower axis in powers of two, which read badly for a rate.
  if (logarithmic) y.low = std::min(y.low, y.high / 100);
  Plot::Axis x{points.begin()->first, points.rbegin()->first, logarithmic,
               prediction.against ? prediction.against->unit : lesson.parameter.title};
  // Make the axis's length even, so that the label in its middle is a whole number.
  if (!logarithmic && !prediction.against) x.high += std::fmod(x.high - x.low, 2);
  return StepPlot{prediction.measured.title, std::move(x), std::move(y), std::move(points), &step.stairs[index]};
}

double StepPlot::predicted_at(double at) const {
  if (at > points.rbegin()->first) return NAN;
  if (!stairs->empty()) {
    const auto next = stairs->upper_bound(static_cast<int>(std::floor(at + 0.5)));
    return next == stairs->begin() ? NAN : std::prev(next)->second;
  }
  const auto right = std::next(points.begin()->first < at ? std::prev(points.lower_bound(at)) : points.begin());
  const auto left = std::prev(right);
  const Plot::Axis across{left->first, right->first, x.logarithmic};
  const Plot::Axis up{left->second->predicted.number, right->second->predicted.number, y.logarithmic};
  return up.value_at(across.share_of(at));
}

}  // namespace warpgauge
