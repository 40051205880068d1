#pragma once

// What the interpreter that the program runs in, if it does, knows of a launch.

#include <map>
#include <optional>

#include "capture/trace.hpp"

namespace warpgauge {

// The main thread calls it before its next statement, with the GIL held.
void call_in_python_soon(void (*action)());
// Call it with the GIL held. An exception is dropped.
void run_in_python(const char* script);

// This thread's innermost nn.Module, and its innermost line that is the program's own or lies in the `forward` of a
// module that is not PyTorch's. Nothing if the thread runs no Python.
std::optional<Origin> python_caller();

// "BLOCK=128, num_warps=4, num_stages=3", if Triton is launching a kernel on this thread.
std::string triton_settings();

// The tensors among that launch's arguments, by parameter, each as "float32 [64, 32], strides (1, 64)".
std::map<std::string, std::string> triton_tensors();

}  // namespace warpgauge
