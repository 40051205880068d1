#pragma once

// The interpreter that the program runs in, if it does, through Python's stable interface.

#include <chrono>
#include <functional>
#include <memory>
#include <string>

namespace warpgauge::python {

using Object = void*;

// Null if the program has no such function. The name must be among those that python_api.cpp lists.
void* find_function(const char* name);

// Gives 0 if the program has no such function.
template <class Result, class... Arguments>
Result call(const char* name, Arguments... arguments) {
  void* const address = find_function(name);
  return address != nullptr ? reinterpret_cast<Result (*)(Arguments...)>(address)(arguments...) : Result();
}

struct Release {
  void operator()(Object object) const { call<void>("Py_DecRef", object); }
};
using Owned = std::unique_ptr<void, Release>;

// Null if `object` is null or has no such attribute.
Owned attribute(Object object, const char* name);
// Empty unless `value` is a string.
std::string text_of(Object value);

// False again once Python has begun to shut down, when a thread that asks for the GIL would be ended.
inline bool is_running() { return call<int>("Py_IsInitialized") != 0; }

// Calls `read` under the GIL with this thread's innermost frame. It does nothing if the thread runs no Python, or if
// the GIL does not come in time: its holder may be waiting for a lock that this thread holds.
void read_own_frames(std::chrono::milliseconds timeout, const std::function<void(Owned frame)>& read);

}  // namespace warpgauge::python
