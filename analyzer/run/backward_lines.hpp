#pragma once

#include "capture/trace.hpp"

namespace warpgauge {

// A backward operator has the line of its forward operation, which is known only if PyTorch's observer was on by then.
// Where the selection began after that, this gives the launches the origins of the same ones in the next backward pass,
// selected or not. `launches` has an event with an origin for each launch, in order.
void fill_first_backward_pass(Trace& launches);

}  // namespace warpgauge
