#include "run/overhead/uncounted.hpp"

#include <map>

#include "base/statistics.hpp"

namespace warpgauge {
namespace {

// The host's time from one call to the next.
struct HostStep {
  HostCall* call;
  Nanoseconds own, counted;  // without the counted overhead, and that overhead
  bool follows_measuring;

  [[nodiscard]] bool was_measured() const { return counted > 1'000'000; }
  [[nodiscard]] Nanoseconds most_excess() const {
    return follows_measuring ? most_uncounted : std::min(most_uncounted, 100'000 + counted);
  }
};

// Steps that end with the same three calls, and so most likely run the same code.
struct LikeSteps {
  std::vector<HostStep> warm_up;    // outside the selection, where the collector only traces
  std::vector<HostStep> disturbed;  // those that follow them
};

std::vector<LikeSteps> like_steps_of(std::vector<HostCall>& calls, const Trace& trace, const Selection& selection,
                                     const CountedOverhead& counted) {
  constexpr Nanoseconds most_in_warm_up = 20'000;  // with more, origins were recorded for a graph
  constexpr int calls_to_recover = 8;              // after a measurement
  std::map<std::array<HostCall::Kind, 3>, std::size_t> numbers;
  std::vector<LikeSteps> all;
  std::array<HostCall::Kind, 3> context{};
  const HostCall* previous = nullptr;
  int recovering = 0;
  for (HostCall& call : calls) {
    if (call.event == nullptr) continue;
    context = {context[1], context[2], call.kind()};
    const HostCall* before = std::exchange(previous, &call);
    if (before == nullptr || call.asked() <= before->end) continue;
    const Nanoseconds lost = counted.between(before->end, call.asked());
    HostStep step{&call, call.asked() - before->end - lost, lost, false};
    recovering = step.was_measured() ? calls_to_recover : std::max(0, recovering - 1);
    step.follows_measuring = recovering > 0;
    const bool is_disturbed = selection.admits(trace.scopes[call.event->scope]) || lost > most_in_warm_up;
    if (!is_disturbed && step.follows_measuring) continue;
    const auto [number, fresh] = numbers.try_emplace(context);
    if (fresh || (!is_disturbed && !all[number->second].disturbed.empty())) {
      number->second = all.size();
      all.emplace_back();
    }
    LikeSteps& steps = all[number->second];
    (is_disturbed ? steps.disturbed : steps.warm_up).push_back(step);
  }
  return all;
}

// False if the warm-up was the slower one, as where it loaded or compiled something.
bool take_from_warm_up(const HostStep& step, const HostStep& undisturbed) {
  // The observer's part of the counted overhead is an estimate, which is too high for some operators. A measurement's
  // time is exact, and never exceeds the step's.
  const Nanoseconds noise = 20'000 + (step.was_measured() && step.own >= 0 ? 0 : step.counted);
  const Nanoseconds excess = step.own - undisturbed.own;
  if (excess < -noise) return false;
  step.call->uncounted = std::min(excess, step.most_excess());
  step.call->in_warm_up = undisturbed.call;
  return true;
}

// For each microsecond spent on origins, a model's Python code lost another 0.15 to 0.35. Reading a shallow stack
// evicts next to nothing, and a backward pass reads none. No step is shorter than a launch's call.
void guess_slowdown(const HostStep& step, bool reads_python, Nanoseconds usual_launch) {
  if (!step.was_measured()) {
    const Nanoseconds least = std::max(step.own / 4, usual_launch);
    if (step.counted > 2 * usual_launch)
      step.call->uncounted = std::min(reads_python ? step.counted / 4 : 0, step.own - least);
    return;
  }
  // The call of a measured launch may wait for a counter pass, or for CUPTI to prepare the kernel. The code after a
  // measurement ran up to six times slower.
  const bool is_launch = !step.call->waits && step.call->work.size() == 1;
  const Nanoseconds in_call =
      is_launch ? std::max<Nanoseconds>(0, step.call->end - step.call->start - usual_launch) : 0;
  step.call->uncounted = in_call + std::clamp<Nanoseconds>((step.own - in_call) * 5 / 6, 0, most_uncounted);
}

// The steps just after a measurement are the slowest, and a program that repeats shows them again.
void take_from_later_steps(const std::vector<HostStep>& steps) {
  std::vector<double> calm;
  for (const HostStep& step : steps) {
    if (!step.follows_measuring) calm.push_back(static_cast<double>(step.own - step.call->uncounted));
  }
  if (calm.empty()) return;
  const auto usual = static_cast<Nanoseconds>(median(calm));
  for (const HostStep& step : steps) {
    if (step.follows_measuring && step.own > usual && step.own - usual <= most_uncounted)
      step.call->uncounted = step.own - usual;
  }
}

}  // namespace

Nanoseconds usual_launch_time(const std::vector<HostCall>& calls) {
  constexpr Nanoseconds longest = 20'000;  // a longer call waits for room in the queue
  std::vector<double> times;
  for (const HostCall& call : calls) {
    if (call.event != nullptr && !call.waits && call.work.size() == 1)
      times.push_back(static_cast<double>(call.end - call.start));
  }
  return times.empty() ? 0 : std::min(longest, static_cast<Nanoseconds>(median(times)));
}

void estimate_slowdown(std::vector<HostCall>& calls, Trace& trace, const Selection& selection,
                       const CountedOverhead& counted, const KernelShapes& from_python, Nanoseconds usual_launch) {
  const auto is_from_python = [&](const Event* work) {
    return work->kind == EventKind::kernel && from_python.contains(trace.kernels[work->subject]);
  };
  for (const auto& [warm_up, disturbed] : like_steps_of(calls, trace, selection, counted)) {
    const std::size_t usable = usable_of_warm_up(warm_up.size(), disturbed.size());
    for (std::size_t i = 0; i < disturbed.size(); ++i) {
      const HostStep& step = disturbed[i];
      if (usable > 0 && take_from_warm_up(step, warm_up[warm_up.size() - usable + i % usable])) continue;
      guess_slowdown(step, std::any_of(step.call->work.begin(), step.call->work.end(), is_from_python), usual_launch);
      if (!step.was_measured() && !from_python.empty())
        trace.uncertain_ns += static_cast<std::uint64_t>(std::max<Nanoseconds>(0, step.counted / 3));
    }
    if (usable == 0) take_from_later_steps(disturbed);
  }
}

void estimate_waits_for_ranks(std::vector<HostCall>& calls, const Trace& trace, const Selection& selection) {
  std::map<std::uint32_t, std::vector<double>> durations;  // by kernel
  for (std::uint32_t kernel = 0; kernel < trace.kernels.size(); ++kernel) {
    const std::string& name = trace.kernels[kernel].mangled;
    if (has_text(name, "nccl") || has_text(name, "nvshmem")) durations[kernel];
  }
  const auto duration_of = [](const Event* work) { return signed_time(work->end - work->start); };
  for (const Event& event : trace.events) {
    if (event.kind == EventKind::kernel && durations.contains(event.subject))
      durations[event.subject].push_back(static_cast<double>(duration_of(&event)));
  }
  std::map<std::uint32_t, Nanoseconds> medians;
  for (const auto& [kernel, all] : durations) medians[kernel] = all.empty() ? 0 : static_cast<Nanoseconds>(median(all));
  for (HostCall& call : calls) {
    if (medians.empty() || call.event == nullptr || !selection.admits(trace.scopes[call.event->scope])) continue;
    const bool has_twin = call.in_warm_up != nullptr && call.in_warm_up->work.size() == call.work.size();
    for (std::size_t i = 0; i < call.work.size(); ++i) {
      const Event* work = call.work[i];
      if (work->kind != EventKind::kernel || !medians.contains(work->subject)) continue;
      const Nanoseconds usual = has_twin && call.in_warm_up->work[i]->subject == work->subject
                                    ? duration_of(call.in_warm_up->work[i])
                                    : medians.at(work->subject);
      if (duration_of(work) > usual) call.waits_for_ranks[work] = duration_of(work) - usual;
    }
  }
}

}  // namespace warpgauge
