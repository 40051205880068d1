#pragma once

// The time during which at least one of the program's threads is held up by the collector. It is counted only between
// `start` and `stop`. Thread-safe.

#include <cstdint>
#include <utility>
#include <vector>

namespace warpgauge::overhead {

// In nanoseconds. A hold-up that is this long is noted, and its end is marked.
inline constexpr std::uint64_t shortest_hold_up = 1'000'000;

void start();
void stop();
bool is_counted();

// This thread is held up for as long as the object lives.
class Scope {
 public:
  Scope();
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;
  ~Scope();

 private:
  bool is_counted_;
};

// For time that has just been lost outside any Scope.
void add(std::uint64_t ns);
std::uint64_t total();

// Returns `host_time`, and notes the total at that time.
std::uint64_t mark();
// The times and totals that `mark` has noted since the last call.
std::vector<std::pair<std::uint64_t, std::uint64_t>> take_marks();
// The starts and ends of the hold-ups that have been noted since the last call, in order.
std::vector<std::pair<std::uint64_t, std::uint64_t>> take_hold_ups();

}  // namespace warpgauge::overhead
