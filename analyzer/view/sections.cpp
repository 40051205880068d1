#include "view/sections.hpp"

#include "analysis/metrics/units.hpp"

namespace warpgauge {

MetricIds shown_metrics(const Section::Group& group, const LaunchReport& launch) {
  Evaluator& metrics = *launch.metrics;
  MetricIds ids = group.metrics;
  std::erase_if(ids, [&](MetricId id) {
    const Value& value = metrics.value(id);
    return value.absence == Absence::not_on_chip || (group.hide_zero && (value.is_false() || value.does_not_apply())) ||
           (!value.present() && launch.launch->counters.numbers.empty());
  });
  if (group.sorted)
    std::stable_sort(ids.begin(), ids.end(),
                     [&](MetricId a, MetricId b) { return metrics.value(a).number > metrics.value(b).number; });
  return ids;
}

std::optional<double> full_scale(const Metric& metric) {
  if (metric.scale() == Scale::other) return std::nullopt;
  return metric.scale() == Scale::share ? 1 : 100;
}

Strings roofline_figures(const RooflinePoint& point) {
  return {format_quantity(point.rate, "FLOP/s"), format_quantity(point.roof, "FLOP/s"),
          point.dram_intensity ? format_quantity(*point.dram_intensity, "") : "no DRAM",
          format_quantity(point.ridge, ""), format_quantity(point.share_of_limit, "share")};
}

}  // namespace warpgauge
