#include "analysis/program/gpu_work.hpp"

#include <queue>
#include <set>
#include <utility>

#include "capture/name_filter.hpp"

namespace warpgauge {
namespace {

// The times at which the program entered the chosen ranges, in order.
std::vector<std::uint64_t> entries(const Trace& trace, const Selection& selection) {
  std::vector<bool> enters;
  for (Scope scope : trace.scopes) {
    const bool inside = selection.admits(scope);
    if (!scope.ranges.empty()) scope.ranges.pop_back();
    enters.push_back(inside && !selection.admits(scope));
  }
  std::vector<std::uint64_t> times;
  for (const Event& event : trace.events) {
    const bool starts_profiling = event.kind == EventKind::call && trace.names[event.subject] == "cuProfilerStart";
    if (event.kind == EventKind::range ? enters[event.scope] : starts_profiling && !selection.from_start)
      times.push_back(event.start);
    if (event.kind == EventKind::range && any_filter_matches(selection.nvtx_exclude, trace.scopes[event.scope].ranges))
      times.push_back(event.end);
  }
  std::sort(times.begin(), times.end());
  return times;
}

std::uint64_t asked_at(const Work& work) { return work.call != nullptr ? work.call->start : work.start; }

std::vector<Work> all_work(const Trace& trace) {
  const auto calls = calls_by_number(trace);
  std::vector<Work> all;
  for (const Event& event : trace.events) {
    if (!event.is_on_gpu()) continue;
    const auto call = calls.find(event.call);
    all.push_back({&trace, &event, call != calls.end() ? call->second : nullptr, event.start});
  }
  const auto earlier = [](const Work& a, const Work& b) { return a.start < b.start; };
  std::stable_sort(all.begin(), all.end(), earlier);
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint64_t> stream_ends;
  std::vector<bool> has_run(trace.kernels.size());
  std::set<std::string_view> names_run;
  for (Work& work : all) {
    const Event& event = *work.event;
    work.starts_up = names_run.empty();
    if (!work.is_kernel()) continue;
    if (!has_run[event.subject]) work.starts_up = names_run.insert(work.name()).second;
    has_run[event.subject] = true;
    std::uint64_t& end = stream_ends[{event.device, event.track}];
    if (end < event.end) work.start = std::max(event.start, std::exchange(end, event.end));
  }
  std::stable_sort(all.begin(), all.end(), earlier);
  return all;
}

// `by_name` starts with the launches that came before the window of --delay.
void count_launches(std::vector<Work*> launches, const Trace& trace, const Selection& selection,
                    std::map<std::string, std::uint32_t> by_name) {
  std::stable_sort(launches.begin(), launches.end(), [](auto* a, auto* b) { return asked_at(*a) < asked_at(*b); });
  struct Kind {
    bool chosen;
    std::uint32_t* of_name;
    std::uint32_t launches = 0;
  };
  const NameFilter names(selection);
  std::vector<Kind> kinds;
  for (const KernelShape& shape : trace.kernels)
    kinds.push_back({names.matches(shape.mangled), &by_name[KernelName(shape.mangled).function]});
  for (Work* work : launches) {
    Kind& kind = kinds[work->event->subject];
    work->chosen = kind.chosen;
    work->like_before = kind.launches++;
    work->named_before = (*kind.of_name)++;
  }
}

void mark_overlaps(std::vector<Work>& all) {
  constexpr double much = 0.1;
  Work* last_to_end = nullptr;
  for (Work& work : all) {
    if (last_to_end != nullptr && last_to_end->event->end > work.start) {
      const auto shared = static_cast<double>(std::min(last_to_end->event->end, work.event->end) - work.start);
      for (Work* one : {last_to_end, &work}) one->overlapped = one->overlapped || shared > much * one->duration();
    }
    if (last_to_end == nullptr || work.event->end > last_to_end->event->end) last_to_end = &work;
  }
}

void add_work_of(const Trace& trace, const Selection& selection, std::vector<DeviceWork>& into) {
  std::vector<bool> admitted;
  for (const Scope& scope : trace.scopes) admitted.push_back(selection.admits(scope));
  const bool admits_unknown = selection.admits(Scope());
  const std::vector<std::uint64_t> entered = entries(trace, selection);
  std::map<std::uint32_t, std::vector<Work>> by_device;
  std::map<std::uint32_t, std::optional<std::ptrdiff_t>> last_visit;
  std::map<std::uint32_t, std::uint32_t> before_window;  // launches, by kernel
  for (Work& work : all_work(trace)) {
    const int device = work.event->device;
    if (!selection.devices.empty() && !contains(selection.devices, device)) continue;
    std::optional<std::ptrdiff_t> visit;
    if (work.call != nullptr ? admitted[work.call->scope] : admits_unknown)
      visit = std::upper_bound(entered.begin(), entered.end(), asked_at(work)) - entered.begin();
    work.follows = std::exchange(last_visit[device], visit) == visit && !trace.disturbed;
    if (visit) by_device[device].push_back(work);
    if (selection.has_window() && !visit && work.is_kernel() && work.call != nullptr &&
        selection.admits(trace.scopes[work.call->scope].ranges))
      ++before_window[work.event->subject];
  }
  std::map<std::string, std::uint32_t> named_before_window;
  for (const auto& [kernel, count] : before_window)
    named_before_window[KernelName(trace.kernels[kernel].mangled).function] += count;
  std::vector<Work*> launches;
  for (auto& [device, all] : by_device) {
    mark_overlaps(all);
    for (Work& work : all) {
      if (work.is_kernel()) launches.push_back(&work);
    }
  }
  count_launches(std::move(launches), trace, selection, std::move(named_before_window));
  for (auto& [device, all] : by_device) into.push_back({&trace, device, std::move(all)});
}

}  // namespace

std::unordered_map<std::uint32_t, const Event*> calls_by_number(const Trace& trace) {
  std::vector<bool> starts_work;
  for (const auto& name : trace.names) starts_work.push_back(has_text(lower(name), "launch") || is_transfer_call(name));
  std::unordered_map<std::uint32_t, const Event*> calls;
  calls.reserve(trace.events.size() / 2);
  for (const Event& event : trace.events) {
    if (event.kind == EventKind::call && starts_work[event.subject]) calls.try_emplace(event.call, &event);
  }
  return calls;
}

std::vector<DeviceWork> chosen_work(const std::vector<Trace>& traces, const Selection& selection) {
  std::vector<DeviceWork> devices;
  for (const Trace& trace : traces) add_work_of(trace, selection, devices);
  return devices;
}

void for_each_stretch(const DeviceWork& device, const std::function<void(const Stretch&)>& visit) {
  using Ending = std::pair<std::uint64_t, bool>;  // an end time, and whether a kernel ends then
  std::priority_queue<Ending, std::vector<Ending>, std::greater<>> endings;
  Stretch now{device.work.front().start};
  const auto advance_to = [&](std::uint64_t time) {
    now.end = time;
    if (now.end > now.start && (!now.is_gap() || now.work->follows)) visit(now);
    now.start = time;
  };
  const auto end_those_before = [&](std::uint64_t time) {
    for (; !endings.empty() && endings.top().first <= time; endings.pop()) {
      advance_to(endings.top().first);
      --(endings.top().second ? now.kernels : now.copies);
    }
  };
  for (const Work& work : device.work) {
    end_those_before(work.start);
    if (now.is_gap()) now.work = &work;
    advance_to(work.start);
    now.work = &work;
    ++(work.is_kernel() ? now.kernels : now.copies);
    endings.emplace(work.event->end, work.is_kernel());
  }
  end_those_before(UINT64_MAX);
}

}  // namespace warpgauge
