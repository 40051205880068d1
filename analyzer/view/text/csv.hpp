#pragma once

#include "analysis/compare/ranking.hpp"
#include "analysis/program/timeline.hpp"

namespace warpgauge {

// A row for each metric of each launch; or, `raw`, a row for each launch and a column for each metric.
std::string render_csv(const Report& report, bool raw);
std::string render_launches_csv(const TimelineSummary& timeline);
std::string render_ranking_csv(const Ranking& ranking);
std::string render_rows_csv(const std::vector<Strings>& rows);

}  // namespace warpgauge
