#include "base/host_clock.hpp"

#include <atomic>
#include <cstdlib>
#include <ctime>

namespace warpgauge {
namespace {

std::atomic<clockid_t> host_clock{CLOCK_REALTIME};

std::uint64_t read_clock(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return static_cast<std::uint64_t>(now.tv_sec) * 1000000000U + static_cast<std::uint64_t>(now.tv_nsec);
}

}  // namespace

std::uint64_t host_time() { return read_clock(host_clock); }

std::uint64_t use_host_clock_that_reads(std::uint64_t now) {
  const auto distance = [now](clockid_t clock) { return std::abs(static_cast<std::int64_t>(read_clock(clock) - now)); };
  const clockid_t nearest =
      distance(CLOCK_MONOTONIC_RAW) < distance(CLOCK_REALTIME) ? CLOCK_MONOTONIC_RAW : CLOCK_REALTIME;
  return nearest == host_clock ? 0 : read_clock(nearest) - read_clock(host_clock.exchange(nearest));
}

double steady_seconds() { return static_cast<double>(read_clock(CLOCK_MONOTONIC)) / 1e9; }

}  // namespace warpgauge
