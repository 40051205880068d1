#pragma once

// The reports as JSON. docs/formats.md describes them.

#include "analysis/compare/comparison.hpp"
#include "analysis/compare/ranking.hpp"
#include "analysis/compare/trial.hpp"
#include "analysis/program/lanes.hpp"
#include "analysis/program/timeline.hpp"

namespace warpgauge {

std::string render_json(const Report& report);
std::string render_diff_json(const RunComparison& comparison);
// With `is_digest`, each launch is as short as in a digest.
std::string render_trial_json(const Trial& trial, bool is_digest);
std::string render_launches_json(const TimelineSummary& timeline, const std::string& suggestion);
std::string render_ranking_json(const Ranking& ranking);
// The lanes are those of the report's program.
std::string render_timeline_json(const Report& report, const Lanes& lanes);
// The Trace Event format, which Perfetto opens.
std::string render_timeline_trace(const Lanes& lanes);

}  // namespace warpgauge
