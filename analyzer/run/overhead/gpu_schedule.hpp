#pragma once

#include <optional>
#include <span>

#include "analysis/metrics/launch_facts.hpp"
#include "base/statistics.hpp"
#include "run/overhead/host_calls.hpp"

namespace warpgauge {

// Gives the GPU's work new times, in the order of its calls.
class GpuSchedule {
 public:
  struct End {
    Nanoseconds observed = 0, moved = 0;
  };

  GpuSchedule(const Trace& trace, const std::vector<HostCall>& calls, std::uint64_t sms) : trace_(trace), sms_(sms) {
    std::map<std::pair<std::uint16_t, std::uint32_t>, Nanoseconds> ends;
    std::vector<double> gaps;
    for (const HostCall& call : calls) {
      for (const Event* work : call.work) {
        const Nanoseconds end = std::exchange(ends[{work->device, work->track}], signed_time(work->end));
        if (work == call.work.front() && call.end <= end)
          gaps.push_back(static_cast<double>(signed_time(work->start) - end));
      }
    }
    if (!gaps.empty())
      queued_gap_ = std::clamp<Nanoseconds>(static_cast<Nanoseconds>(median(gaps)), 0, 2 * queued_gap_);
  }

  // The host has told a stream to wait for an event.
  void note_stream_wait() {
    for (auto& [key, stream] : streams_) stream.before_wait = stream.ends.size();
  }

  // The work of one call, such as a graph's, moves as a whole. `start` and `end` are the call's new times.
  void place(const HostCall& call, Nanoseconds start, Nanoseconds end) {
    const Event& first = *call.work.front();
    const Nanoseconds observed = signed_time(first.start);
    const End awaited = awaited_by(call);
    const bool was_queued = call.asked() <= awaited.observed;
    const Nanoseconds gap = observed - awaited.observed;
    const Nanoseconds arrives = was_queued   ? (call.waits ? start : end)
                                : call.waits ? start + observed - call.start
                                             : std::max(start, end + observed - call.end);
    const Nanoseconds shift =
        std::max(arrives, awaited.moved + (was_queued ? gap : std::min(gap, queued_gap_))) - observed;
    std::vector<std::pair<Nanoseconds, Nanoseconds>> cuts;  // a shortened kernel's observed end, and by how much
    for (Event* work : call.work) {
      Nanoseconds own_shift = shift;
      for (const auto& [at, cut] : cuts) own_shift -= at <= signed_time(work->start) ? cut : 0;
      const Nanoseconds observed_end = signed_time(work->end);
      work->start += static_cast<std::uint64_t>(own_shift);
      work->end += static_cast<std::uint64_t>(own_shift);
      if (const auto wait = call.waits_for_ranks.find(work); wait != call.waits_for_ranks.end()) {
        cuts.emplace_back(observed_end, wait->second);
        work->end -= static_cast<std::uint64_t>(wait->second);
      }
      const End ended{observed_end, signed_time(work->end)};
      extend(streams_[{work->device, work->track}].ends, ended);
      if (const auto unit = unit_filled_by(*work)) extend(units_[*unit], ended);
    }
  }

  // The latest end of all work that had ended by this observed time.
  [[nodiscard]] End ended_by(Nanoseconds time) const {
    End latest;
    for (const auto& [key, stream] : streams_) latest = later(latest, last_by(stream.ends, time));
    return latest;
  }

 private:
  struct Stream {
    std::vector<End> ends;        // both times ascend
    std::size_t before_wait = 0;  // how many of them were enqueued before the last cuStreamWaitEvent
  };

  static End later(End a, End b) { return {std::max(a.observed, b.observed), std::max(a.moved, b.moved)}; }

  static void extend(std::vector<End>& ends, End end) {
    ends.push_back(later(ends.empty() ? End() : ends.back(), end));
  }

  // A device's link to the host in one direction, or without a direction its SMs.
  using Unit = std::pair<std::uint16_t, CopyDirection>;

  [[nodiscard]] std::optional<Unit> unit_filled_by(const Event& work) const {
    const Dim3 grid = work.kind == EventKind::kernel ? trace_.kernels[work.subject].grid : Dim3{};
    const bool fills =
        work.kind == EventKind::kernel ? volume(grid) >= static_cast<double>(sms_) : work.copies_host_memory();
    return fills ? std::optional(Unit(work.device, work.direction)) : std::nullopt;
  }

  static End last_by(std::span<const End> ends, Nanoseconds time) {
    const auto after = std::partition_point(ends.begin(), ends.end(), [time](End end) { return end.observed <= time; });
    return after == ends.begin() ? End() : *std::prev(after);
  }

  // Work follows its own stream. It follows what had ended on another stream only if it was seen to wait for that, or
  // if a stream was told to wait in between: otherwise the two may have been apart only because of the overhead.
  // But two pieces of work that each fill the same unit cannot overlap and keep their durations.
  [[nodiscard]] End awaited_by(const HostCall& call) const {
    const Event& first = *call.work.front();
    End awaited;
    if (const auto unit = unit_filled_by(first); unit && units_.contains(*unit))
      awaited = last_by(units_.at(*unit), signed_time(first.start));
    for (const auto& [key, stream] : streams_) {
      if (key == std::pair(first.device, first.track)) {
        awaited = later(awaited, stream.ends.back());
        continue;
      }
      awaited = later(awaited, last_by(std::span(stream.ends).first(stream.before_wait), signed_time(first.start)));
      const End last = last_by(stream.ends, signed_time(first.start));
      if (key.first == first.device && last.observed >= call.asked()) awaited = later(awaited, last);
    }
    return awaited;
  }

  const Trace& trace_;
  std::uint64_t sms_;
  std::map<Unit, std::vector<End>> units_;
  Nanoseconds queued_gap_ = 1000;  // between two kernels that were queued in time
  std::map<std::pair<std::uint16_t, std::uint32_t>, Stream> streams_;
};

}  // namespace warpgauge
