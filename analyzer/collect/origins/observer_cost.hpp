#pragma once

// The time that PyTorch's operator observer takes, where no clock of ours runs. Most of it goes into formatting the
// shapes in a range's name, so it is estimated from the number of values in that name.

#include <cstdint>
#include <functional>
#include <string_view>

namespace warpgauge {

// Calls `turn_on` for the observer. In a triage, the first call also times some operators before and after that.
void calibrate_observer(const std::function<void()>& turn_on);
// Whether this thread is running those timed operators, which need no origins.
bool is_calibrating_observer();

// The observer has opened this range. Adds its cost to the overhead.
void note_observed_range(std::string_view name);

// Python's stack has been read for an operator, which took `ns`. Adds what the program loses later to the overhead.
void note_stack_read(std::uint64_t ns);

}  // namespace warpgauge
