#pragma once

#include "analysis/compare/comparison.hpp"

namespace warpgauge {

// For a pull request's comment.
std::string render_markdown(const Report& report);
std::string render_diff_markdown(const RunComparison& comparison);

}  // namespace warpgauge
