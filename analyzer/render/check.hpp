#pragma once

#include "analysis/gate.hpp"
#include "render/terminal.hpp"

namespace warpgauge {

std::string render_check_text(const Gate& gate, Style style);
std::string render_check_junit(const Gate& gate);
std::string render_check_json(const Gate& gate);
std::string render_check_sarif(const Gate& gate, const std::string& version);

}  // namespace warpgauge
