#pragma once

// Finds where a launch comes from, inside the program. It needs no library of Python's or PyTorch's to be built.

#include <functional>
#include <string>

#include "capture/trace.hpp"

namespace warpgauge {

// Has PyTorch, if the program has imported it, name each operator in an NVTX range, from its next Python statement on.
void watch_operators();
// The same, as soon as the program opens a range for which `is_selected` holds.
void watch_operators_in_range(std::function<bool()> is_selected);
void stop_watching_operators();
// The program has opened a range of its own.
void note_own_range();

// For each range that this thread pushes and pops without a domain, through PyTorch's observer or in any other way.
// True if it is the program's own: neither such an operator's, nor a pop that the observer had no push for.
bool enter_range(const std::string& name, bool by_observer);
bool leave_range(bool by_observer);

// It may wait a moment for the GIL.
Origin current_origin();

}  // namespace warpgauge
