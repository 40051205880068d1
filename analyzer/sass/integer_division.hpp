#pragma once

#include <set>
#include <span>

#include "sass/data_flow.hpp"

namespace warpgauge {

// Whether the instruction calls the subroutine for a 64-bit division or remainder. The compiler gives that call no
// source line, so it appears to belong to the preceding statement.
bool calls_long_division(std::string_view instruction);

// The instructions into which the compiler has expanded integer divisions and remainders by a run-time value.
std::set<DataFlow::Node> integer_divisions(const FunctionCode& function, std::span<const Decoded> code,
                                           const DataFlow& flow);

}  // namespace warpgauge
