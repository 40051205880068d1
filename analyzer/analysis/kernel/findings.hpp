#pragma once

#include "analysis/kernel/report.hpp"

namespace warpgauge {

// Evaluates every rule for one launch. Fills in the launch's findings, the rules that could not be decided, and the
// time account, which splits the duration into the floor, a part for each finding, and an unexplained rest.
void add_findings(const Report& whole, const LaunchValues& values, LaunchReport& report);

}  // namespace warpgauge
