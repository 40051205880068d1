#pragma once

#include "analysis/program/timeline.hpp"
#include "view/text/terminal.hpp"

namespace warpgauge {

std::string render_launches_text(const TimelineSummary& timeline, const std::string& suggestion, Style style);
std::string render_launches_json(const TimelineSummary& timeline, const std::string& suggestion);
std::string render_launches_csv(const TimelineSummary& timeline);

}  // namespace warpgauge
