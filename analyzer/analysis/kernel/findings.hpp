#pragma once

#include "analysis/kernel/report.hpp"

namespace warpgauge {

// Judges the launch by every rule: its findings, the rules that stay undecided, and its time account.
void add_findings(const Report& whole, const LaunchValues& values, LaunchReport& report);

}  // namespace warpgauge
