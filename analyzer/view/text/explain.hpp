#pragma once

#include "analysis/kernel/explain.hpp"
#include "view/text/terminal.hpp"

namespace warpgauge {

// With a report, each explanation is worked out for its launches.
std::string render_explanations(const std::vector<Explanation>& explanations, const Report* report, Style style);
// Every rule, metric, nvprof name and term, as Markdown.
std::string render_reference(const Catalog& catalog);

}  // namespace warpgauge
