#pragma once

#include "capture/trace.hpp"

namespace warpgauge {

// Turns the frames of the origins into the program's own function that made each launch, with its line where the
// program was built with -g. It takes addr2line; without that, they stay unknown.
void name_callers(Trace& launches);

}  // namespace warpgauge
