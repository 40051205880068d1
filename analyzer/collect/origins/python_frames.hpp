#pragma once

// Reading a thread's Python frames from inside a native call, for which it may have released the GIL.

#include <chrono>
#include <functional>

#include "collect/origins/python_api.hpp"

namespace warpgauge::python {

// Where the thread is: at the launch of a kernel, or at the start of one of PyTorch's operators.
struct CallSite {
  std::string_view name;  // of the kernel or the operator
  bool is_operator = false;
};

// Calls `read` under the GIL with this thread's innermost frame. It does nothing if the thread runs no Python. Where
// the thread may hold a lock that the GIL's holder is waiting for, it gives up after `timeout`.
void read_own_frames(std::chrono::milliseconds timeout, const std::function<void(Owned frame)>& read,
                     const CallSite& site = {});

inline void go_outwards(Owned& frame) { frame.reset(call<Object>("PyFrame_GetBack", frame.get())); }

// Such as "co_filename".
std::string text_of_code(const Owned& frame, const char* name);

// Null if there is none. Before Python 3.12 this makes the frame keep a copy of its variables, and so their tensors.
// Never use it on the program's own frames.
Owned local_variable(const Owned& frame, const char* name);

}  // namespace warpgauge::python
