#pragma once

#include "gate/gate.hpp"
#include "view/text/terminal.hpp"

namespace warpgauge {

std::string render_check_text(const MergeGate& gate, Style style);
std::string render_check_junit(const MergeGate& gate);
std::string render_check_markdown(const MergeGate& gate);
// The judgement, above the report that was judged.
std::string render_check_html(const MergeGate& gate);
std::string render_check_json(const MergeGate& gate);
std::string render_check_sarif(const MergeGate& gate, const std::string& version);

}  // namespace warpgauge
