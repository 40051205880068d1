#include "run/overhead/host_calls.hpp"

#include <unordered_map>

#include "analysis/program/gpu_work.hpp"
#include "base/overhead.hpp"

namespace warpgauge {
namespace {

bool blocks_the_host(const std::string& name, const std::vector<Event*>& work) {
  if (!name.starts_with("cuMemcpy")) return may_wait_for_gpu(name);
  return std::any_of(work.begin(), work.end(), [&name](const Event* copy) {
    return copy->pageable || (!has_text(name, "Async") && copy->copies_host_memory());
  });
}

}  // namespace

HoldUps hold_ups_of(const Trace& trace) {
  HoldUps found;
  for (const auto& [start, end] : trace.hold_ups) found.push_back({signed_time(start), signed_time(end)});
  return found;
}

bool CountedOverhead::is_held_between(Nanoseconds start, Nanoseconds end) const {
  auto held =
      std::partition_point(hold_ups.begin(), hold_ups.end(), [start](const HoldUp& h) { return h.end <= start; });
  for (; held != hold_ups.end() && held->start < end; ++held) {
    if (std::min(held->end, end) - std::max(held->start, start) >= signed_time(overhead::shortest_hold_up)) return true;
  }
  return false;
}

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

}  // namespace warpgauge
