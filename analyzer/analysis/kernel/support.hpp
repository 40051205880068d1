#pragma once

// The sentences that say what a finding's gain rests on.

#include "analysis/kernel/report.hpp"

namespace warpgauge {

// "Measured without its barriers: 71.2 us, 3.05x faster."
std::string measured_gain_text(const ExperimentResult& result);
// "But measured without its barriers, it is only 1% faster."
std::string small_gain_text(const ExperimentResult& result);
// The costliest lines of a sum over instructions, where all instructions together take `ns`. Empty without lines.
std::string counted_lines_text(const SourceProfile& source, const Metric& sum, double ns);

}  // namespace warpgauge
