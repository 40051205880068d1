#pragma once

// A trace's calls as they were observed, and the overhead between them.

#include <algorithm>
#include <map>
#include <utility>

#include "capture/selection.hpp"

namespace warpgauge {

using Nanoseconds = std::int64_t;

inline Nanoseconds signed_time(std::uint64_t time) { return static_cast<Nanoseconds>(time); }

// A traced call, with its times as they were observed.
struct HostCall {
  Event* event = nullptr;
  Nanoseconds start = 0, end = 0;
  std::vector<Event*> work{};            // that it enqueued, by start
  bool waits = false;                    // for the GPU
  Nanoseconds uncounted = 0;             // overhead since the call before that the collector could not count
  const HostCall* in_warm_up = nullptr;  // the call that shows how long this one takes undisturbed
  std::map<const Event*, Nanoseconds> waits_for_ranks{};  // the part of a kernel that is another process's overhead

  using Kind = std::pair<std::uint32_t, std::uint32_t>;  // the call's name, and its first kernel or copy
  [[nodiscard]] Kind kind() const { return {event->subject, work.empty() ? 0 : work.front()->subject + 1}; }

  // When the GPU has the call's work at the latest.
  [[nodiscard]] Nanoseconds asked() const { return waits ? start : end; }
};

// How many of the warm-up's last steps stand for the disturbed ones. Its earlier half may include loading and
// compiling.
inline std::size_t usable_of_warm_up(std::size_t warm_up, std::size_t disturbed) {
  return std::min(disturbed, (warm_up + 1) / 2);
}

// A long stretch in which the collector stopped a process, as for a measurement.
struct HoldUp {
  Nanoseconds start = 0, end = 0;
};
using HoldUps = std::vector<HoldUp>;  // of one process, in order

// Call it before the trace's overhead is removed.
HoldUps hold_ups_of(const Trace& trace);

class CountedOverhead {
 public:
  // Takes the marks and the hold-ups out of the trace.
  explicit CountedOverhead(Trace& trace)
      : hold_ups(hold_ups_of(trace)), marks_(std::exchange(trace.overhead_marks, {})) {
    trace.hold_ups.clear();
    std::sort(marks_.begin(), marks_.end());
  }

  [[nodiscard]] Nanoseconds until(Nanoseconds time) const {
    const auto after =
        std::upper_bound(marks_.begin(), marks_.end(), std::pair(static_cast<std::uint64_t>(time), UINT64_MAX));
    return after == marks_.begin() ? 0 : signed_time(std::prev(after)->second);
  }
  [[nodiscard]] Nanoseconds between(Nanoseconds start, Nanoseconds end) const { return until(end) - until(start); }
  // Whether a hold-up fills a millisecond of this time. Many operators without a launch between them can add up to as
  // much overhead, but they are no hold-up.
  [[nodiscard]] bool is_held_between(Nanoseconds start, Nanoseconds end) const;

  const HoldUps hold_ups;

 private:
  std::vector<std::pair<std::uint64_t, std::uint64_t>> marks_;
};

// In the order of their ends. Work whose call is unknown gets one of no duration, which has no event.
std::vector<HostCall> host_calls_of(Trace& trace);

}  // namespace warpgauge
