#pragma once

// What the interpreter that the program runs in, if it does, knows of a launch.

#include <optional>

#include "capture/trace.hpp"

namespace warpgauge {

// The main thread runs it before its next statement. The text must last. An exception is dropped.
void run_in_python_soon(const char* script);

// The innermost line of this thread that belongs to no installed package. Nothing if the thread runs no Python.
std::optional<Origin> python_caller();

// "BLOCK=128, num_warps=4, num_stages=3", if Triton is launching a kernel on this thread.
std::string triton_settings();

}  // namespace warpgauge
