#pragma once

// The reports as self-contained HTML pages.

#include "analysis/compare/comparison.hpp"
#include "analysis/compare/ranking.hpp"
#include "analysis/program/lanes.hpp"

namespace warpgauge {

std::string render_html(const Report& report);
// The changes, above the later report.
std::string render_diff_html(const RunComparison& comparison);
std::string render_ranking_html(const Ranking& ranking);
// The lanes are those of the report's program.
std::string render_timeline_html(const Report& report, const Lanes& lanes);

}  // namespace warpgauge
