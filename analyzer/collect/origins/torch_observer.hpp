#pragma once

// Has PyTorch, if the program has imported it, name each operator in an NVTX range.

#include <functional>

namespace warpgauge {

// From the main thread's next Python statement on.
void watch_operators();
// The same, as soon as `is_selected` holds after the program has opened or closed a range.
void watch_operators_in_range(std::function<bool()> is_selected);
// Until one of those starts it again.
void pause_watching_operators();
void stop_watching_operators();
bool watches_operators();
// Whether this thread's operators are not named yet, but will be once the main thread is back in Python.
bool awaits_observer();

// The program has opened or closed a range of its own.
void note_own_range();
// This thread has entered or left a range, and is now inside one of the observer's or not.
void note_inside_observed_range(bool is_inside);

}  // namespace warpgauge
