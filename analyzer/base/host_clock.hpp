#pragma once

#include <cstdint>

namespace warpgauge {

// Nanoseconds on the clock that CUPTI gives the GPU's times in.
std::uint64_t host_time();
// Chooses the clock that reads about `now`: CLOCK_REALTIME, or on WSL CLOCK_MONOTONIC_RAW. Returns what to add, modulo
// 2^64, to earlier readings.
std::uint64_t use_host_clock_that_reads(std::uint64_t now);

// The same in all processes, and never set back.
double steady_seconds();

}  // namespace warpgauge
