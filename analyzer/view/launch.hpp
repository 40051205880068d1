#pragma once

// What the reports say about a launch and its findings.

#include "analysis/kernel/report.hpp"

namespace warpgauge {

// "[3] saxpy".
std::string title_of(const LaunchReport& launch);
// Its grid and block, and what tells it from other launches of that shape.
std::string shape_text(const LaunchReport& launch);
// Its shape, and how it was measured: "spread 0.4%", "L2 evicted", "5 passes". How often it was repeated comes last.
Strings conditions_of(const Report& report, const LaunchReport& launch);
// Continues the last condition, if the repeats were not measured or had other arguments.
std::string caveat_on_repeats(const LaunchReport& launch);
// Its notes, and for a launch that cannot be replayed, the command that samples it.
Strings notes_of(const Report& report, const LaunchReport& launch);
// The rules that could not be evaluated, each with the reason; or "".
std::string undecided_text(const LaunchReport& launch);
// The ids of the rules that warn.
Strings warning_rules(const LaunchReport& launch);

// "at most 1.7x faster if fixed, measured"
std::string promise_text(const Finding& finding);
// Whether a short report has room for it: it warns, or explains a part of the time.
bool is_significant(const Finding& finding);

}  // namespace warpgauge
