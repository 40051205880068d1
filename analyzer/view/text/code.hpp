#pragma once

#include "analysis/source/source_profile.hpp"
#include "view/text/terminal.hpp"

namespace warpgauge {

// A function's resources and static instruction mix, and its listing.
void print_function(Terminal& terminal, const Catalog& catalog, const SourceProfile& source, const Strings& views);

// The functions' control flow in Graphviz's DOT.
std::string render_control_flow(const std::vector<FunctionCode>& functions);

}  // namespace warpgauge
