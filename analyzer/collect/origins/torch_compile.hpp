#pragma once

// The lines of the program that torch.compile has turned into each launch of its generated code.

#include "capture/trace.hpp"

namespace warpgauge::python {

// Notes them for what is compiled from the main thread's next statement on.
void watch_compiler();

// Moves the origin from the call of the compiled code to the last operator behind this line of a generated file, and
// lists all of them. Call it with the GIL held.
void place_compiled_launch(Origin& origin, const std::string& file, std::uint32_t line);

}  // namespace warpgauge::python
