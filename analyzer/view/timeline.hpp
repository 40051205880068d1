#pragma once

#include "analysis/kernel/report.hpp"
#include "analysis/program/lanes.hpp"
#include "view/text/terminal.hpp"

namespace warpgauge {

// The lanes are those of the report's program.
std::string render_timeline_text(const Report& report, const Lanes& lanes, Style style);
std::string render_timeline_json(const Report& report, const Lanes& lanes);
// The Trace Event format, which Perfetto opens.
std::string render_timeline_trace(const Lanes& lanes);
std::string render_timeline_html(const Report& report, const Lanes& lanes);

// Parts that the formats share.
Strings headlines_of(const Lanes& lanes);
Strings notes_of(const Lanes& lanes);
// Labels and texts that describe a kernel's launches.
std::vector<std::pair<std::string, std::string>> details_of(const Lanes& lanes, const Lanes::Subject& subject);

}  // namespace warpgauge
