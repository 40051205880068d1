#include "run/overhead/host_calls.hpp"

#include <unordered_map>

#include "analysis/program/gpu_work.hpp"
#include "base/statistics.hpp"

namespace warpgauge {
namespace {

bool blocks_the_host(const std::string& name, const std::vector<Event*>& work) {
  if (!name.starts_with("cuMemcpy")) return has_text(name, "Synchronize") || name == "cuMemFree";
  return std::any_of(work.begin(), work.end(), [&name](const Event* copy) {
    return copy->pageable || (!has_text(name, "Async") && copy->copies_host_memory());
  });
}

// The host's time from one call to the next.
struct HostStep {
  HostCall* call;
  Nanoseconds own, counted;  // without the counted overhead, and that overhead

  // More than this is the program's own delay.
  [[nodiscard]] Nanoseconds most_uncounted() const { return 100'000 + std::min<Nanoseconds>(counted, 1'000'000); }
  [[nodiscard]] bool was_measured() const { return counted > 1'000'000; }
};

// The steps that end with the same three calls, and so most likely run the same code.
struct LikeSteps {
  std::vector<HostStep> warm_up;    // before the first selected call, when the collector does next to nothing
  std::vector<HostStep> disturbed;  // from that call on
};

std::vector<LikeSteps> like_steps_of(std::vector<HostCall>& calls, const Trace& trace, const Selection& selection,
                                     const CountedOverhead& counted) {
  constexpr Nanoseconds most_in_warm_up = 20'000;        // with more, origins were recorded for a graph
  using Kind = std::pair<std::uint32_t, std::uint32_t>;  // the call's name, and its first kernel or copy
  std::map<std::array<Kind, 3>, std::size_t> numbers;
  std::vector<LikeSteps> all;
  std::array<Kind, 3> context{};
  const HostCall* previous = nullptr;
  bool has_begun = false;
  for (HostCall& call : calls) {
    if (call.event == nullptr) continue;
    context = {context[1], context[2], {call.event->subject, call.work.empty() ? 0 : call.work.front()->subject + 1}};
    has_begun = has_begun || selection.admits(trace.scopes[call.event->scope]);
    const HostCall* before = std::exchange(previous, &call);
    if (before == nullptr || call.asked() <= before->end) continue;
    const Nanoseconds lost = counted.until(call.asked()) - counted.until(before->end);
    const auto [number, fresh] = numbers.try_emplace(context, all.size());
    if (fresh) all.emplace_back();
    LikeSteps& steps = all[number->second];
    if (has_begun || lost <= most_in_warm_up)
      (has_begun ? steps.disturbed : steps.warm_up).push_back({&call, call.asked() - before->end - lost, lost});
  }
  return all;
}

void take_from_warm_up(const LikeSteps& steps) {
  // The earlier half may include loading and compiling.
  const std::size_t usable = std::min(steps.disturbed.size(), (steps.warm_up.size() + 1) / 2);
  for (std::size_t i = 0; i < steps.disturbed.size(); ++i) {
    const HostStep& step = steps.disturbed[i];
    const Nanoseconds excess = step.own - steps.warm_up[steps.warm_up.size() - usable + i % usable].own;
    // A negative excess can mean that too much was counted.
    step.call->uncounted = std::clamp(excess, -std::max<Nanoseconds>(step.counted, 0) / 4, step.most_uncounted());
  }
}

// With Python's origins, the program's own code took from 2 to 6 times its usual time on an H200's host.
void assume_the_worst(const HostStep& step, bool has_python_origins, Nanoseconds usual_launch) {
  constexpr Nanoseconds most_slowdown = 6;
  if (!has_python_origins && !step.was_measured()) return;
  // The call of a measured launch may wait for a counter pass, or for CUPTI to prepare the kernel.
  const bool is_launch = !step.call->waits && step.call->work.size() == 1;
  const Nanoseconds in_call =
      step.was_measured() && is_launch ? std::max<Nanoseconds>(0, step.call->end - step.call->start - usual_launch) : 0;
  const Nanoseconds rest = std::max<Nanoseconds>(0, step.own - in_call);
  step.call->uncounted = in_call + std::min(rest - rest / most_slowdown, step.most_uncounted());
}

Nanoseconds usual_launch_time(const std::vector<HostCall>& calls) {
  constexpr Nanoseconds longest = 20'000;
  std::vector<double> times;
  for (const HostCall& call : calls) {
    if (call.event != nullptr && !call.waits && call.work.size() == 1)
      times.push_back(static_cast<double>(call.end - call.start));
  }
  return times.empty() ? 0 : std::min(longest, static_cast<Nanoseconds>(median(times)));
}

}  // namespace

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

// The collector also slows the program's own code, for instance by evicting it from the CPU's caches, and no clock of
// ours runs there.
bool estimate_uncounted(std::vector<HostCall>& calls, const Trace& trace, const Selection& selection,
                        const CountedOverhead& counted, bool has_python_origins) {
  constexpr std::size_t one_in = 10;
  const Nanoseconds usual_launch = usual_launch_time(calls);
  std::size_t selected = 0, without_warm_up = 0;
  for (const LikeSteps& steps : like_steps_of(calls, trace, selection, counted)) {
    if (!steps.warm_up.empty()) take_from_warm_up(steps);
    for (const HostStep& step : steps.disturbed) {
      if (steps.warm_up.empty()) assume_the_worst(step, has_python_origins, usual_launch);
      if (!selection.admits(trace.scopes[step.call->event->scope])) continue;
      ++selected;
      without_warm_up += steps.warm_up.empty() ? 1 : 0;
    }
  }
  return has_python_origins && one_in * without_warm_up > selected;
}

}  // namespace warpgauge
