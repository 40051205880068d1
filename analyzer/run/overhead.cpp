#include "run/overhead.hpp"

#include <unordered_map>

#include "analysis/program/gpu_work.hpp"
#include "base/statistics.hpp"

namespace warpgauge {
namespace {

using Nanoseconds = std::int64_t;

Nanoseconds signed_time(std::uint64_t time) { return static_cast<Nanoseconds>(time); }

// A traced call, with its times as they were observed.
struct HostCall {
  Event* event = nullptr;
  Nanoseconds start = 0, end = 0;
  std::vector<Event*> work{};  // that it enqueued, by start
  bool waits = false;          // for the GPU
  Nanoseconds uncounted = 0;   // overhead since the call before that the collector could not count

  // When the GPU has the call's work at the latest.
  [[nodiscard]] Nanoseconds asked() const { return waits ? start : end; }
};

class CountedOverhead {
 public:
  explicit CountedOverhead(std::vector<std::pair<std::uint64_t, std::uint64_t>> marks) : marks_(std::move(marks)) {
    std::sort(marks_.begin(), marks_.end());
  }

  [[nodiscard]] Nanoseconds until(Nanoseconds time) const {
    const auto after =
        std::upper_bound(marks_.begin(), marks_.end(), std::pair(static_cast<std::uint64_t>(time), UINT64_MAX));
    return after == marks_.begin() ? 0 : signed_time(std::prev(after)->second);
  }

 private:
  std::vector<std::pair<std::uint64_t, std::uint64_t>> marks_;
};

bool blocks_the_host(const std::string& name, const std::vector<Event*>& work) {
  if (!name.starts_with("cuMemcpy")) return has_text(name, "Synchronize") || name == "cuMemFree";
  return std::any_of(work.begin(), work.end(), [&name](const Event* copy) {
    return copy->pageable || (!has_text(name, "Async") && copy->copies_host_memory());
  });
}

// In the order of their ends. Work whose call is unknown gets one of no duration, which has no event.
std::vector<HostCall> host_calls_of(Trace& trace) {
  const auto starters = calls_by_number(trace);
  std::unordered_map<const Event*, std::vector<Event*>> work;
  std::vector<HostCall> calls;
  for (Event& event : trace.events) {
    if (!event.is_on_gpu()) continue;
    if (const auto starter = starters.find(event.call); starter != starters.end()) {
      work[starter->second].push_back(&event);
    } else {
      calls.push_back({nullptr, signed_time(event.start), signed_time(event.start), {&event}});
    }
  }
  for (Event& event : trace.events) {
    if (event.kind != EventKind::call) continue;
    HostCall& call =
        calls.emplace_back(HostCall{&event, signed_time(event.start), signed_time(event.end), std::move(work[&event])});
    std::stable_sort(call.work.begin(), call.work.end(), [](auto* a, auto* b) { return a->start < b->start; });
    call.waits = blocks_the_host(trace.names[event.subject], call.work);
  }
  std::stable_sort(calls.begin(), calls.end(), [](const auto& a, const auto& b) { return a.end < b.end; });
  return calls;
}

// The collector also slows the program's own code, for instance by evicting it from the CPU's caches. Before the first
// selected call it does next to nothing, so if the same three calls came then too, that occurrence shows the true time.
void compare_with_warm_up(std::vector<HostCall>& calls, const Trace& trace, const Selection& selection,
                          const CountedOverhead& counted) {
  // More than this is the program's own delay: the first part always, and the second after as much counted overhead.
  constexpr Nanoseconds most_always = 100'000;
  constexpr Nanoseconds most_after_overhead = 1'000'000;
  struct Step {
    HostCall* call;
    Nanoseconds own, counted;
  };
  struct Steps {
    std::vector<Step> before, selected;
  };
  using Kind = std::pair<std::uint32_t, std::uint32_t>;  // the call's name, and its first kernel or copy
  std::map<std::array<Kind, 3>, Steps> by_context;
  std::array<Kind, 3> context{};
  const HostCall* previous = nullptr;
  bool has_begun = false;
  for (HostCall& call : calls) {
    if (call.event == nullptr) continue;
    context = {context[1], context[2], {call.event->subject, call.work.empty() ? 0 : call.work.front()->subject + 1}};
    has_begun = has_begun || selection.admits(trace.scopes[call.event->scope]);
    if (previous != nullptr && call.asked() > previous->end) {
      const Nanoseconds lost = counted.until(call.asked()) - counted.until(previous->end);
      Steps& steps = by_context[context];
      (has_begun ? steps.selected : steps.before).push_back({&call, call.asked() - previous->end - lost, lost});
    }
    previous = &call;
  }
  for (const auto& entry : by_context) {
    const auto& [before, selected] = entry.second;
    // The earlier half may include loading and compiling.
    const std::size_t usable = std::min(selected.size(), (before.size() + 1) / 2);
    for (std::size_t i = 0; usable > 0 && i < selected.size(); ++i) {
      const Nanoseconds excess = selected[i].own - before[before.size() - usable + i % usable].own;
      // A negative time means that too much was counted, and so is given back.
      const Nanoseconds least = std::min<Nanoseconds>(0, std::max(excess, -selected[i].counted / 4));
      selected[i].call->uncounted =
          std::clamp(excess, least, most_always + std::min(selected[i].counted, most_after_overhead));
    }
  }
}

// Gives the GPU's work new times, in the order of its calls.
class GpuSchedule {
 public:
  struct End {
    Nanoseconds observed = 0, moved = 0;
  };

  explicit GpuSchedule(const std::vector<HostCall>& calls) {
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
    for (Event* work : call.work) {
      std::vector<End>& ends = streams_[{work->device, work->track}].ends;
      const End last = ends.empty() ? End() : ends.back();
      ends.push_back(
          {std::max(last.observed, signed_time(work->end)), std::max(last.moved, signed_time(work->end) + shift)});
      work->start += static_cast<std::uint64_t>(shift);
      work->end += static_cast<std::uint64_t>(shift);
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

  static End last_by(std::span<const End> ends, Nanoseconds time) {
    const auto after = std::partition_point(ends.begin(), ends.end(), [time](End end) { return end.observed <= time; });
    return after == ends.begin() ? End() : *std::prev(after);
  }

  // Work follows its own stream. It follows what had ended on another stream only if it was seen to wait for that, or
  // if a stream was told to wait in between: otherwise the two may have been apart only because of the overhead.
  [[nodiscard]] End awaited_by(const HostCall& call) const {
    const Event& first = *call.work.front();
    End awaited;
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

  Nanoseconds queued_gap_ = 1000;  // between two kernels that were queued in time
  std::map<std::pair<std::uint16_t, std::uint32_t>, Stream> streams_;
};

// A start or an end on the host.
struct HostPoint {
  Nanoseconds time;
  std::uint64_t* field;  // null for the call of work whose call is unknown
  const HostCall* call;  // null for a range
  bool is_end;
};

std::vector<HostPoint> host_points_of(Trace& trace, const std::vector<HostCall>& calls) {
  std::vector<HostPoint> points;
  for (Event& event : trace.events) {
    if (event.kind != EventKind::range) continue;
    points.push_back({signed_time(event.start), &event.start, nullptr, false});
    points.push_back({signed_time(event.end), &event.end, nullptr, true});
  }
  for (const HostCall& call : calls) {
    if (call.event != nullptr) points.push_back({call.start, &call.event->start, &call, false});
    points.push_back({call.end, call.event != nullptr ? &call.event->end : nullptr, &call, true});
  }
  std::stable_sort(points.begin(), points.end(), [](const auto& a, const auto& b) { return a.time < b.time; });
  return points;
}

}  // namespace

void remove_overhead(Trace& trace, const Selection& selection) {
  const CountedOverhead counted(std::exchange(trace.overhead_marks, {}));
  const Nanoseconds of_a_launch = signed_time(std::exchange(trace.launch_overhead_ns, 0));
  std::vector<HostCall> calls = host_calls_of(trace);
  compare_with_warm_up(calls, trace, selection, counted);
  GpuSchedule gpu(calls);

  Nanoseconds now = 0;      // the new time of the last point
  Nanoseconds removed = 0;  // so far, beyond what was counted
  for (const auto& [time, field, call, is_end] : host_points_of(trace, calls)) {
    const Nanoseconds own_time = time - counted.until(time);
    const Event* event = call != nullptr ? call->event : nullptr;
    const std::string_view name = event != nullptr ? trace.names[event->subject] : std::string_view();
    if (event != nullptr) removed += !is_end ? call->uncounted : name.starts_with("cuLaunch") ? of_a_launch : 0;
    Nanoseconds moved = std::max(now, own_time - removed);
    if (call != nullptr && is_end) {
      const Nanoseconds start = event != nullptr ? signed_time(event->start) : moved;
      if (name.starts_with("cuStreamWait")) gpu.note_stream_wait();
      if (!call->work.empty()) gpu.place(*call, start, moved);
      if (call->waits) {
        const GpuSchedule::End awaited = gpu.ended_by(time);
        const Nanoseconds since = std::max(call->start, awaited.observed);
        const Nanoseconds to_return = std::max<Nanoseconds>(0, own_time - (since - counted.until(since)));
        moved = std::max(now, std::max(start, awaited.moved) + to_return);
        removed = own_time - moved;
      }
    }
    now = moved;
    if (field != nullptr) *field = static_cast<std::uint64_t>(moved);
    trace.removed_ns = static_cast<std::uint64_t>(std::max<Nanoseconds>(1, time - moved));
  }
}

}  // namespace warpgauge
