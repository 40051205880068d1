#pragma once

#include "analysis/kernel/report.hpp"

namespace warpgauge {

// JSON of under 2 KB a launch, for scripts and coding agents: the answer, without the evidence.
std::string render_digest(const Report& report);

}  // namespace warpgauge
