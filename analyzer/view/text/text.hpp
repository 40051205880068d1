#pragma once

// The reports for a terminal.

#include "analysis/compare/comparison.hpp"
#include "analysis/compare/ranking.hpp"
#include "analysis/compare/trial.hpp"
#include "analysis/program/lanes.hpp"
#include "analysis/program/timeline.hpp"
#include "view/text/terminal.hpp"

namespace warpgauge {

enum class Page { details, summary, raw, source };

struct TextOptions {
  Page page = Page::details;
  Strings source_views;  // of cuda, ptx and sass
  bool base_units = false;
  bool per_kernel = false;
};

std::string render_text(const Report& report, const TextOptions& options, Style style);
std::string render_trial_text(const Trial& trial, Style style);
std::string render_diff_text(const RunComparison& comparison, Style style);
std::string render_launches_text(const TimelineSummary& timeline, const std::string& suggestion, Style style);
// The lanes are those of the report's program.
std::string render_timeline_text(const Report& report, const Lanes& lanes, Style style);

inline constexpr std::size_t usual_ranked_rows = 15;
// With no more than the usual rows, it fits 100 lines.
std::string render_ranking_text(const Ranking& ranking, std::size_t most_rows, Style style);

}  // namespace warpgauge
