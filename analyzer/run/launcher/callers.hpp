#pragma once

#include "capture/trace.hpp"

namespace warpgauge {

// Resolves the stack frames of each Origin to the program's own function that made the launch, with its source line if
// the program was built with -g. This needs libdw or addr2line; without them, the callers stay unknown.
void name_callers(Trace& launches);

}  // namespace warpgauge
