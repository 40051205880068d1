#include "run/triage.hpp"

#include <unistd.h>

#include "analysis/kernel/report.hpp"
#include "collect/cupti/host/host.hpp"
#include "run/backward_lines.hpp"
#include "run/launcher/callers.hpp"
#include "run/overhead/removal.hpp"
#include "run/tracing.hpp"

namespace warpgauge {
namespace {

constexpr std::size_t most_jobs = 256;  // the number of launches that can share their replay passes
constexpr std::size_t most_in_depth = 8;
constexpr double least_share_in_depth = 0.005;

// The number of the program's launches that a measured launch represents.
using Weigh = std::function<double(const Launch&)>;

// The first round collects enough counters to compute each launch's floor. The launches with the most recoverable time
// then get all remaining counters.
void measure_in_rounds(Profile& profile, const Catalog& catalog, const Contents& contents, const Weigh& calls_of,
                       double all_time) {
  profile.request.in_rounds = profile.request.defer_first = profile.request.find_origins = true;
  profile.request.timed_repeats = 1;
  profile.notes_passed_over = false;
  profile.nvtx = built_with_nvtx();
  profile.plan = [&catalog, &contents, whole_plan = profile.plan](const DeviceInfo& device) {
    CounterPlan plan = whole_plan(device);
    plan.counters = Plan(catalog, contents.needs(catalog), &device.absent_counters).counters;
    MetricIds first = contents.first_round(catalog);
    first.push_back(catalog.roles.at("headroom"));
    plan.first_round = Plan(catalog, first, &device.absent_counters).counters;
    return plan;
  };
  profile.next_round = [&catalog, &contents, calls_of, all_time](const Capture& so_far) {
    const Report report(catalog, so_far, contents);
    const double near_floor = constant(catalog, "near_floor");
    double batch_time = 0;
    for (const LaunchReport& launch : report.launches)
      batch_time += launch.metrics->value(report.role("duration")).number * calls_of(*launch.launch);
    const double least_gain = least_share_in_depth * std::max(all_time, batch_time);
    std::multimap<double, const LaunchReport*, std::greater<>> by_gain;
    for (const LaunchReport& launch : report.launches) {
      const double gain = launch.metrics->value(report.role("recoverable")).number * calls_of(*launch.launch);
      if (launch.metrics->value(report.role("headroom")).number > near_floor && gain > least_gain)
        by_gain.emplace(gain, &launch);
    }
    std::vector<Strings> wanted(report.launches.size());
    std::size_t chosen = 0;
    for (const auto& [gain, launch] : by_gain) {
      if (chosen++ == most_in_depth) break;
      Strings& lacks = wanted[launch->id] =
          Plan(catalog, contents.needs(catalog), &launch->device->absent_counters).counters;
      const Values& has = launch->launch->counters;
      std::erase_if(lacks, [&has](const std::string& counter) { return has.find(counter).has_value(); });
    }
    return wanted;
  };
}

// XLA names each operation in a range such as "Thunk:#name=jit(step)/dot_general,hlo_op=gemm_fusion#", inside one
// such as "XlaModule:#hlo_module=jit_step,program_id=0#". Empty for any other scope.
std::string xla_operation_in(const Scope& scope) {
  std::string operation;
  for (const NvtxRange& range : scope.ranges) {
    for (const std::string_view label : {"XlaModule:#hlo_module=", "Thunk:#name="}) {
      if (range.domain != "TSL" || !range.name.starts_with(label)) continue;
      const std::size_t end = std::min(range.name.find(",hlo_op="), range.name.find(",program_id="));
      operation = range.name.substr(0, end).substr(label.size());
    }
  }
  return operation;
}

// Matches the measured run with the trace, giving traced kernels their origins and measured launches their traced
// durations. Two launches match if the same number of launches of their kernel and shape preceded them.
void join_runs(Trace& trace, const std::vector<DeviceWork>& devices, ProcessRecord& measured) {
  Trace& found = measured.origins;
  name_callers(found);
  fill_first_backward_pass(found);
  std::map<Origin, std::uint32_t> numbers;
  const auto number_of = [&](const Origin& origin) {
    const auto [entry, fresh] = numbers.try_emplace(origin, trace.origins.size() + 1);
    if (fresh) trace.origins.push_back(origin);
    return entry->second;
  };
  std::map<KernelShape, std::vector<std::uint32_t>> origins;
  for (const Event& launch : found.events) {
    if (launch.track != message::OriginsPart::outside_selection)
      origins[found.kernels[launch.subject]].push_back(number_of(found.origins[launch.origin - 1]));
  }
  std::map<std::pair<KernelShape, std::uint64_t>, Launch*> launches;
  for (auto& [sequence, launch] : measured.launches) launches[{launch.shape(), launch.like_before}] = &launch;

  for (const DeviceWork& device : devices) {
    for (const Work& work : device.work) {
      if (device.trace != &trace || !work.is_kernel()) continue;
      const std::vector<std::uint32_t>& in_order = origins[work.shape()];
      std::uint32_t& origin = trace.events[static_cast<std::size_t>(work.event - trace.events.data())].origin;
      if (work.like_before < in_order.size()) origin = in_order[work.like_before];
      if (std::string operation = work.call != nullptr ? xla_operation_in(trace.scopes[work.call->scope]) : "";
          !operation.empty()) {
        Origin of_jax = origin > 0 ? trace.origins[origin - 1] : Origin();
        of_jax.operation = std::move(operation);
        origin = number_of(of_jax);
      }
      if (const auto same = launches.find({work.shape(), work.like_before}); same != launches.end())
        same->second->traced_ns = work.duration();
    }
  }
}

// Removes the profiler's own work from a trace. Replays run on the same streams as the warpgauge_* helper kernels, so
// drop everything on those streams. A counter pass around a launch of the program's adds CUPTI's kernel WaitNs. Any
// other copy of ours belongs to no call of the program's that copies.
void drop_our_work(Trace& trace) {
  std::set<std::uint32_t> copying_calls;
  for (const Event& event : trace.events) {
    if (event.kind != EventKind::call) continue;
    const std::string& name = trace.names[event.subject];
    if (is_transfer_call(name) || name == "cuGraphLaunch") copying_calls.insert(event.call);
  }
  std::vector<bool> is_cuptis;
  is_cuptis.reserve(trace.kernels.size());
  for (const KernelShape& kernel : trace.kernels) is_cuptis.push_back(KernelName(kernel.mangled).function == "WaitNs");
  std::set<std::uint32_t> ours;
  for (const Event& event : trace.events) {
    if (event.kind == EventKind::kernel && trace.kernels[event.subject].mangled.starts_with("warpgauge_"))
      ours.insert(event.track);
  }
  std::erase_if(trace.events, [&](const Event& event) {
    if (!event.is_on_gpu()) return false;
    return ours.contains(event.track) ||
           (event.kind == EventKind::kernel ? is_cuptis[event.subject] : !copying_calls.contains(event.call));
  });
}

Trace take_undisturbed_trace(ProcessRecord& process, const Selection& selection, const Peers& peers) {
  std::vector<Trace> own;
  Trace& trace = own.emplace_back(std::move(process.trace));
  drop_our_work(trace);
  const Values facts = process.devices.empty() ? Values() : process.devices.begin()->second.facts;
  remove_overhead(trace, selection,
                  static_cast<std::uint64_t>(facts.find("device__attribute_multiprocessor_count").value_or(1)), peers);
  join_runs(trace, chosen_work(own, selection), process);
  return std::move(trace);
}

class SecondRun {
 public:
  SecondRun(const Catalog& catalog, Traced& traced)
      : traced_(traced),
        devices_(chosen_work(traced.capture.traces, traced.capture.traced)),
        jobs_(find_jobs(catalog, devices_)) {
    std::map<const Trace*, std::size_t> taken;
    for (const Job& job : jobs_) {
      all_time_ += job.total;
      if (taken[job.first().trace]++ < most_jobs)
        picked_[{job.first().trace, job.first().shape(), job.first().like_before}] = &job;
    }
  }

  [[nodiscard]] bool is_needed() const { return !jobs_.empty(); }

  void prepare(Profile& profile, const Catalog& catalog, const Contents& contents) {
    profile.is_rerun = true;
    profile.adapt = [this](const ProcessRecord& process, Request& request) {
      request.picks = picks_for(process);
      // The process would end before deferred launches are replayed.
      if (contains(traced_.abrupt, process.key)) request.defer = false;
    };
    profile.amend = [this](std::vector<ProcessRecord>& processes) {
      for (ProcessRecord& process : processes) amend(process);
    };
    const auto calls_of = [this](const Launch& launch) {
      const Job* job = job_of(traces_[launch.process], launch);
      return job != nullptr ? static_cast<double>(job->launches.size()) : 1;
    };
    measure_in_rounds(profile, catalog, contents, calls_of, all_time_);
  }

  // The number of picked launches that did not occur in the second run.
  [[nodiscard]] std::size_t missed() const { return picked_.size() - met_; }

 private:
  [[nodiscard]] const Job* job_of(const Trace* trace, const Launch& launch) const {
    const auto found = picked_.find({trace, launch.shape(), launch.like_before});
    return found != picked_.end() ? found->second : nullptr;
  }

  std::vector<Pick> picks_for(const ProcessRecord& process) {
    std::vector<Pick> picks;
    const auto key = std::find(traced_.keys.begin(), traced_.keys.end(), process.key);
    if (key == traced_.keys.end()) return picks;
    Trace* own = &traced_.capture.traces[static_cast<std::size_t>(key - traced_.keys.begin())];
    traces_[process.hello.process] = own;
    for (const auto& entry : picked_) {
      const auto& [trace, shape, like_before] = entry.first;
      if (trace != own) continue;
      if (picks.empty() || picks.back().shape != shape) picks.push_back({shape});
      picks.back().launches.push_back(like_before);
    }
    return picks;
  }

  void amend(ProcessRecord& process) {
    Trace* trace = traces_[process.hello.process];
    if (trace == nullptr) return;
    join_runs(*trace, devices_, process);
    for (auto& [sequence, launch] : process.launches) {
      const Job* job = job_of(trace, launch);
      met_ += job != nullptr ? 1 : 0;
      launch.repeats = job != nullptr ? job->launches.size() - 1 : 0;
    }
  }

  Traced& traced_;
  std::vector<DeviceWork> devices_;
  std::vector<Job> jobs_;
  std::map<std::tuple<const Trace*, KernelShape, std::uint64_t>, const Job*> picked_;
  std::map<std::int64_t, Trace*> traces_;  // keyed by process ID in the second run
  double all_time_ = 0;
  std::size_t met_ = 0;
};

}  // namespace

void trace_while_measuring(Profile& profile, const Catalog& catalog, const Contents& contents,
                           std::vector<Trace>& traces) {
  profile.request.trace = true;
  profile.request.started_at = steady_seconds();
  measure_in_rounds(
      profile, catalog, contents, [](const Launch& launch) { return 1.0 + static_cast<double>(launch.repeats); }, 0);
  profile.amend = [&traces, selection = profile.request.selection](std::vector<ProcessRecord>& processes) {
    std::vector<HoldUps> all;
    all.reserve(processes.size());
    for (const ProcessRecord& process : processes) all.push_back(hold_ups_of(process.trace));
    for (std::size_t i = 0; i < processes.size(); ++i) {
      Peers peers{all, processes[i].hello.ranks > static_cast<double>(processes.size())};
      peers.seen.erase(peers.seen.begin() + static_cast<std::ptrdiff_t>(i));
      traces.push_back(take_undisturbed_trace(processes[i], selection, peers));
    }
  };
}

Capture trace_and_measure(const Catalog& catalog, const Contents& contents, const Settings& settings,
                          const Strings& command, const SpawnOptions& spawn) {
  Profile profile = make_profile(catalog, contents, settings, command, spawn);
  if (!settings.rerun) {
    std::vector<Trace> traces;
    trace_while_measuring(profile, catalog, contents, traces);
    Capture capture = run_measurement(profile, contents);
    capture.traces = std::move(traces);
    capture.traced = settings.selection;
    return capture;
  }

  const off_t input_start = lseek(STDIN_FILENO, 0, SEEK_CUR);
  Traced traced = trace(settings.selection, {}, command, spawn, settings.listener);
  SecondRun second(catalog, traced);
  if (!second.is_needed() || !traced.capture.program_failure.empty()) return std::move(traced.capture);
  if (traced.interrupted) {
    traced.capture.problems.push_back({ProblemCode::interrupted,
                                       "The program was interrupted, so it was not run a second time for counters.",
                                       "Leave --rerun out to get them in one run."});
    return std::move(traced.capture);
  }
  if (input_start >= 0) lseek(STDIN_FILENO, input_start, SEEK_SET);
  settings.listener.notice("--rerun: running the program a second time, its output hidden, for counters");
  second.prepare(profile, catalog, contents);
  Capture capture = run_measurement(profile, contents);

  std::erase_if(capture.problems, [](const Problem& problem) { return problem.code == ProblemCode::no_match; });
  const std::string failure = std::exchange(capture.program_failure, "");
  if (second.missed() > 0 || !failure.empty()) {
    capture.problems.push_back({ProblemCode::runs_differ,
                                concat("The second run", failure.empty() ? "" : " " + failure + ", and", " lacked ",
                                       second.missed(), " of the launches to measure."),
                                "Choose a range after any tuning with --nvtx-include, or leave --rerun out."});
  }
  capture.append(std::move(traced.capture));
  return capture;
}

}  // namespace warpgauge
