#pragma once

// Counting executed instructions without hardware counters. The Compute Sanitizer API has no hook for a branch, but has
// one for a shuffle. So one instruction of each stretch of straight-line code moves behind the function's end, where a
// *marker* precedes it: a shuffle that changes nothing.

#include <span>

#include "capture/capture.hpp"
#include "sass/decoded.hpp"

namespace warpgauge {

// Fills in the plan's patches and markers. `bytes` is the function's code, whose encoding must have been confirmed.
void add_markers(AddressPlan& plan, const FunctionCode& function, std::span<const Decoded> code,
                 std::string_view bytes);

struct Executions {
  double warps = 0;
  double threads = 0;  // whose guard was on. Where that is not known, half of those that came to the instruction
};

// One for each instruction. A stretch that had no place for a marker, such as a lone branch, is counted from the
// stretches that lead to it.
std::vector<Executions> executions_of(const Addresses& addresses, const FunctionCode& function,
                                      std::span<const Decoded> code);

}  // namespace warpgauge
