#include "run/overhead/uncounted.hpp"

#include <map>

#include "base/statistics.hpp"

namespace warpgauge {
namespace {

// The host's time from one call to the next.
struct HostStep {
  HostCall* call;
  Nanoseconds own, counted;  // without the counted overhead, and that overhead
  bool was_measured, follows_measuring;

  // The most that the program can have taken. The observer's part of the counted overhead is an estimate, which is too
  // high for some operators. A measurement's time is exact, and never exceeds the step's.
  [[nodiscard]] Nanoseconds length() const { return own + (was_measured && own >= 0 ? 0 : counted); }
  // How far `own` may be off where origins were recorded.
  [[nodiscard]] Nanoseconds doubt() const { return was_measured ? 0 : std::max<Nanoseconds>(0, counted / 6); }
  [[nodiscard]] Nanoseconds most_excess() const {
    return follows_measuring ? most_uncounted : std::min(most_uncounted, 100'000 + counted);
  }
};

// Steps that end with the same three calls, and so most likely run the same code.
struct LikeSteps {
  std::vector<HostStep> warm_up;    // outside the selection, where the collector only traces
  std::vector<HostStep> disturbed;  // the selected ones that follow them
};

std::vector<LikeSteps> like_steps_of(std::vector<HostCall>& calls, const Trace& trace, const Selection& selection,
                                     const CountedOverhead& counted) {
  constexpr int calls_to_recover = 8;  // after a measurement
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
    HostStep step{&call, call.asked() - before->end - lost, lost, counted.is_held_between(before->end, call.asked()),
                  false};
    recovering = step.was_measured ? calls_to_recover : std::max(0, recovering - 1);
    step.follows_measuring = recovering > 0;
    const bool is_disturbed = selection.admits(trace.scopes[call.event->scope]);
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

// The call of a measured launch may wait for a counter pass, or for CUPTI to prepare the kernel. The code after a
// measurement ran up to six times slower.
void guess_slowdown(const HostStep& measured, Nanoseconds usual_launch) {
  HostCall& call = *measured.call;
  const bool is_launch = !call.waits && call.work.size() == 1;
  const Nanoseconds in_call = is_launch ? std::max<Nanoseconds>(0, call.end - call.start - usual_launch) : 0;
  call.uncounted = in_call + std::clamp<Nanoseconds>((measured.own - in_call) * 5 / 6, 0, most_uncounted);
}

// Different code can end with the same calls, and the two lists need not start at the same place in the program's loop.
// So the times are paired by their rank in length, and an outlier is one that no step of the other list comes near.
// Returns how far the times may be off in all.
Nanoseconds take_from_warm_up(std::vector<HostStep> warm_up, std::vector<HostStep> disturbed) {
  warm_up.erase(warm_up.begin(),
                warm_up.end() - static_cast<std::ptrdiff_t>(usable_of_warm_up(warm_up.size(), disturbed.size())));
  Nanoseconds longest_plausible = 0;
  for (std::size_t i = 0; i < disturbed.size(); ++i) {
    disturbed[i].call->in_warm_up = warm_up[i % warm_up.size()].call;
    longest_plausible = std::max(longest_plausible, disturbed[i].length() + 20'000);
  }
  const auto is_shorter = [](const HostStep& a, const HostStep& b) { return a.length() < b.length(); };
  std::sort(warm_up.begin(), warm_up.end(), [](const HostStep& a, const HostStep& b) { return a.own < b.own; });
  std::sort(disturbed.begin(), disturbed.end(), is_shorter);
  constexpr Nanoseconds most_when_traced = 20'000;  // with more overhead, PyTorch's observer has stayed on
  Nanoseconds doubt = 0;
  for (std::size_t i = 0; i < disturbed.size(); ++i) {
    const HostStep& step = disturbed[i];
    const HostStep& usual = warm_up[i * warm_up.size() / disturbed.size()];
    if (usual.own > longest_plausible) {  // as where the warm-up loaded or compiled something
      doubt += step.doubt();
      continue;
    }
    const Nanoseconds stall = std::max<Nanoseconds>(0, step.own - step.most_excess() - warm_up.back().own);
    step.call->uncounted = step.own - usual.own - stall;
    if (usual.counted > most_when_traced) doubt += usual.doubt();
  }
  return doubt;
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

// The cost cannot be measured in the process: with CUPTI attached, turning its activity records off saves next to
// nothing. Against unprofiled runs of PyTorch and CuPy, it was 0.55 to 0.9 times as long as a launch's traced call.
Nanoseconds cost_of_tracing(const HostCall& call, std::string_view name, Nanoseconds usual_launch) {
  if (!name.starts_with("cuLaunch") || call.work.empty()) return 0;  // cuLaunchHostFunc makes no record
  const HostCall& kept = call.in_warm_up != nullptr ? *call.in_warm_up : call;
  return std::min(kept.end - kept.start, 2 * usual_launch) * 3 / 4;
}

void estimate_slowdown(std::vector<HostCall>& calls, Trace& trace, const Selection& selection,
                       const CountedOverhead& counted, Nanoseconds usual_launch) {
  for (auto& [warm_up, disturbed] : like_steps_of(calls, trace, selection, counted)) {
    Nanoseconds doubt = 0;
    for (const HostStep& step : disturbed) {
      if (step.was_measured) guess_slowdown(step, usual_launch);
      doubt += step.doubt();
    }
    if (warm_up.empty()) {
      take_from_later_steps(disturbed);
    } else {
      doubt = take_from_warm_up(std::move(warm_up), std::move(disturbed));
    }
    trace.uncertain_ns += static_cast<std::uint64_t>(doubt);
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
