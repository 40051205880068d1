#include "run/overhead/removal.hpp"

#include <unordered_map>

#include "run/overhead/gpu_schedule.hpp"
#include "run/overhead/hidden_waits.hpp"

namespace warpgauge {
namespace {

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

void remove_overhead(Trace& trace, const Selection& selection, std::uint64_t sms, const Peers& peers) {
  const CountedOverhead counted(trace);
  std::vector<HostCall> calls = host_calls_of(trace);
  const Nanoseconds usual_launch = usual_launch_time(calls);
  estimate_slowdown(calls, trace, selection, counted, usual_launch);
  estimate_waits_for_ranks(calls, trace, selection);
  estimate_waits_for_peers(calls, trace, selection, counted, peers);
  restore_hidden_waits(calls, counted);
  GpuSchedule gpu(trace, calls, sms);

  std::unordered_map<const HostCall*, Nanoseconds> times_to_return;  // of a waiting call, once the GPU is done
  Nanoseconds now = 0;                                               // the new time of the last point
  Nanoseconds removed = 0;                                           // so far, beyond what was counted
  for (const auto& [time, field, call, is_end] : host_points_of(trace, calls)) {
    const Nanoseconds own_time = time - counted.until(time);
    const Event* event = call != nullptr ? call->event : nullptr;
    const std::string_view name = event != nullptr ? trace.names[event->subject] : std::string_view();
    if (event != nullptr) removed += !is_end ? call->uncounted : cost_of_tracing(*call, name, usual_launch);
    Nanoseconds moved = std::max(now, own_time - removed);
    if (call != nullptr && is_end) {
      const Nanoseconds start = event != nullptr ? signed_time(event->start) : moved;
      if (name.starts_with("cuStreamWait")) gpu.note_stream_wait();
      if (!call->work.empty()) gpu.place(*call, start, moved);
      if (call->waits) {
        const GpuSchedule::End awaited = gpu.ended_by(time);
        const Nanoseconds since = std::max(call->start, awaited.observed);
        Nanoseconds& to_return = times_to_return[call] =
            std::max<Nanoseconds>(0, own_time - (since - counted.until(since)));
        if (const auto usual = times_to_return.find(call->in_warm_up); usual != times_to_return.end())
          to_return = std::clamp(usual->second, to_return - most_uncounted, to_return);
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
