#pragma once

// Finds where a launch comes from, inside the program. It needs no library of Python's or PyTorch's to be built.

#include <optional>
#include <string>

#include "capture/trace.hpp"

namespace warpgauge {

// For each range that this thread pushes and pops without a domain, through PyTorch's observer or in any other way.
// True if it is the program's own: neither such an operator's, nor a pop that the observer had no push for.
bool enter_range(const std::string& name, bool by_observer);
bool leave_range(bool by_observer);

// Of this thread's launch of the kernel. It may wait for the GIL.
Origin current_origin(std::string_view kernel);
// The same without a wait, but only inside a backward pass, and once one has lacked the lines of its forward pass.
std::optional<Origin> origin_in_later_backward_pass();

}  // namespace warpgauge
