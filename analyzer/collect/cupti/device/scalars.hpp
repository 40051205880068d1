#pragma once

#include "collect/cupti/tracking/process_state.hpp"

namespace warpgauge {

// What tells a launch's arguments from those of another launch of its kernel. All pointers but null count as equal.
// Captures and baselines hold the result, so only small integers are kept as they are. Anything else could be a secret,
// and is reduced to a 16-bit digest.
Scalars scalars_of(std::span<const char> bytes, const std::vector<Span>& parameters, bool looks_into_structures,
                   const ProcessState& process);

}  // namespace warpgauge
