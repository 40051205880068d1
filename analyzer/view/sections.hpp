#pragma once

// What a launch's sections show.

#include "analysis/kernel/report.hpp"

namespace warpgauge {

// The group's metrics in the order shown. One that the chip lacks is left out; one that should have been measured and
// was not stays, to be shown as missing.
MetricIds shown_metrics(const Section::Group& group, const LaunchReport& launch);
// The value that fills the metric's bar. Without one, the largest value of its group does.
std::optional<double> full_scale(const Metric& metric);
// The achieved rate, the roof, the intensity, the ridge, and the share of its limit.
Strings roofline_figures(const RooflinePoint& point);

}  // namespace warpgauge
