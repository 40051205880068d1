#pragma once

// The clock of a trace, and how much of its time the program has lost to the collector.

#include <cstdint>
#include <utility>
#include <vector>

namespace warpgauge {

// Nanoseconds on the clock that CUPTI gives the GPU's times in.
std::uint64_t host_time();
// Chooses the clock that reads about `now`: CLOCK_REALTIME, or on WSL CLOCK_MONOTONIC_RAW. Returns what to add, modulo
// 2^64, to earlier readings.
std::uint64_t use_host_clock_that_reads(std::uint64_t now);

// The same in all processes, and never set back.
double steady_seconds();

// The time during which at least one of the program's threads is held up by the collector. It is counted only between
// `start` and `stop`. Thread-safe.
namespace overhead {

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

// For time that was lost outside any Scope.
void add(std::uint64_t ns);
std::uint64_t total();

// Returns `host_time`, and notes the total at that time.
std::uint64_t mark();
// The times and totals that `mark` has noted since the last call.
std::vector<std::pair<std::uint64_t, std::uint64_t>> take_marks();

}  // namespace overhead
}  // namespace warpgauge
