#pragma once

#include "view/accesses.hpp"
#include "view/text/terminal.hpp"

namespace warpgauge {

// The pictures of one access, a line for each.
void print_lanes(Terminal& terminal, std::size_t indent, const std::vector<LanePicture>& pictures);

// The parts "Arrays and accesses" and "Blocks", if the launch has them.
void print_addresses(Terminal& terminal, const LaunchReport& launch);

}  // namespace warpgauge
