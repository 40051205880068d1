#pragma once

#include <optional>

#include "capture/trace.hpp"
#include "collect/origins/python_frames.hpp"

namespace warpgauge::python {

// This thread's innermost nn.Module, and its innermost line that is the program's own or lies in the `forward` of a
// module that is not PyTorch's. Nothing if the thread runs no Python.
std::optional<Origin> caller(const CallSite& site);

}  // namespace warpgauge::python
