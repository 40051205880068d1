#include "collect/replay/kernel_replay.hpp"

#include <utility>

#include "base/debug_log.hpp"
#include "collect/snapshot/reach.hpp"

namespace warpgauge {
namespace {

// Each launch of a window takes about 2 MB of counter image.
constexpr std::size_t largest_window = 256;
// Inside a pass, each allocation is restored by a call of its own.
constexpr std::size_t most_pieces_in_a_pass = 2000;

}  // namespace

std::size_t KernelReplay::likely_window(const Request& request) {
  constexpr std::size_t usual_window = 32;
  if (!request.evict_l2 || !request.defer) return 1;
  return request.selection.count == 0 ? usual_window : std::min<std::size_t>(request.selection.count, usual_window);
}

template <class Step>
void KernelReplay::attempt(Step step) {
  try {
    step();
    return;
  } catch (const std::exception& error) {
    if (current_.is_unreplayed) unreplayed_.abandon();
    const char* doing = current_.is_unreplayed ? "No counters" : "Saving its memory failed";
    report_skipped(reporter_, std::exchange(current_, {}).kernel->record,
                   problem_from(error, doing, use_application_replay));
  }
  if (window_.empty()) store_.trim();
}

void KernelReplay::before(std::shared_ptr<Kernel> kernel) {
  current_.kernel = std::move(kernel);
  reporter_.send(message::LaunchBegun{current_.kernel->record});
  attempt([this] {
    if (!current_.kernel->hazard.empty()) throw Skip(cannot_replay(current_.kernel->hazard));
    if (!budget_.allows(0)) throw Skip(budget_.problem("It could not be replayed"));
    await_earlier_work(hardware_.device, Seconds(request_.timeout_seconds));
    const auto spending = budget_.spend();
    save();
    launched_ = std::chrono::steady_clock::now();
  });
}

void KernelReplay::save() {
  Device& device = hardware_.device;
  Kernel& kernel = *current_.kernel;
  std::optional<Problem> why_not_in_place = came_late();
  if (device.is_fully_tracked() || !kernel.record.is_closed()) {
    current_.checkpoint = std::make_shared<Checkpoint>(
        device, store_,
        Roots{.words = kernel.roots,
              .lone_words = kernel.lone_words,
              .are_complete = !kernel.awaits_module,
              .watch = kernel.record.is_a_librarys() ? HostWatch::Scope::likely : HostWatch::Scope::all,
              .may_be_pageable = kernel.may_be_pageable,
              .signals_host = kernel.signals_host});
    why_not_in_place = current_.checkpoint->needs_runner;
  }
  if (kernel.record.pointers.empty()) {
    kernel.record.pointers =
        argument_pointers(device, current_.checkpoint ? current_.checkpoint->regions : device.regions(),
                          std::span(kernel.roots).first(kernel.argument_words));
  }
  await_earlier_work(device, Seconds(request_.timeout_seconds));  // our copies, on a stream of our own
  if (!why_not_in_place || !kernel.record.is_closed()) return;
  current_.checkpoint.reset();
  current_.is_unreplayed = true;
  unreplayed_.begin(kernel.record, *why_not_in_place);
}

void KernelReplay::make_job() {
  const std::optional<Problem>& need = current_.checkpoint->needs_runner;
  try {
    RunnerJob job{current_.checkpoint.get()};
    job.add_kernel(*current_.kernel, true);
    current_.job = std::move(job);
  } catch (const Skip& skip) {
    if (need) throw Skip(without_runner(*need, skip.problem));
  }
}

void KernelReplay::after(const std::string& launch_error) {
  if (!current_.kernel) return;
  attempt([&] {
    Kernel& kernel = *current_.kernel;
    await_launch(hardware_.device, Seconds(request_.timeout_seconds), launch_error);
    current_.kernel_time = Seconds(std::chrono::steady_clock::now() - launched_).count();
    const auto spending = budget_.spend();
    if (current_.is_unreplayed) {
      unreplayed_.end(kernel.record);
      return reporter_.send(message::LaunchDone{std::exchange(current_, {}).kernel->record});
    }
    if (kernel.awaits_module) {
      kernel.learn_from_launch();
      if (!kernel.hazard.empty()) throw Skip(cannot_replay(kernel.hazard));
      current_.checkpoint->add_globals(hardware_.device, std::span(kernel.roots).subspan(kernel.argument_words));
    }
    current_.checkpoint->close(hardware_.device);
    make_job();
  });
  if (!current_.kernel) {
    if (window_.empty()) store_.trim();
    return;
  }

  // Without eviction, a launch that shares a pass would find its neighbour's data in the cache.
  const Checkpoint& checkpoint = *current_.checkpoint;
  const bool can_share =
      (checkpoint.self_contained || checkpoint.needs_runner) && request_.evict_l2 &&
      (window_.empty() || checkpoint.pieces_since(*window_.back().checkpoint) <= most_pieces_in_a_pass);
  if (!can_share) {
    debug_log("a launch cannot share its passes, and ends a batch of ", window_.size());
    std::vector<Pending> alone;
    alone.push_back(std::exchange(current_, {}));
    replay(std::move(alone), true);
    flush();
    return;
  }
  window_.push_back(std::exchange(current_, {}));
  // The first launch is never deferred, so that a program which selects one loses nothing by crashing.
  bool now = !request_.defer || (!replayed_any_ && !request_.defer_first) || window_.size() >= largest_window;
  try {
    now = now || is_crowded();
  } catch (const DeviceError&) {
    now = true;
  }
  now ? replay(std::exchange(window_, {}), true) : reporter_.send(message::Progress{});
}

// Copies of exposed memory are not the store's, and the runner needs room to save each again.
bool KernelReplay::is_crowded() {
  std::uint64_t exposed = 0;
  for (const Pending& launch : window_) {
    if (const auto& buffer = launch.checkpoint->exposed->buffer) exposed += buffer->span().size;
  }
  const bool is_full = store_.is_crowded() || (exposed > 0 && 4 * exposed >= hardware_.device.free_bytes());
  if (is_full) debug_log("the saved memory has no more room, and ends a batch of ", window_.size());
  return is_full;
}

void KernelReplay::flush() {
  if (!window_.empty()) replay(std::exchange(window_, {}), false);
}

void KernelReplay::abandon(const Problem& reason) {
  for (const auto& launch : std::exchange(window_, {})) report_skipped(reporter_, launch.kernel->record, reason);
  store_.trim();
}

// It takes the launches that it has reported out of the list.
void KernelReplay::replay_in_runner(std::vector<Pending>& launches, bool sends_all, bool is_idle) {
  std::vector<RunnerJob*> jobs;
  for (Pending& launch : launches) {
    if (launch.job && (sends_all || launch.checkpoint->needs_runner)) jobs.push_back(&*launch.job);
  }
  if (jobs.empty()) return;
  try {
    if (!is_idle) await_earlier_work(hardware_.device, Seconds(request_.timeout_seconds));
    runner_.run(RunnerTask::measure, jobs);
  } catch (const Skip& skip) {
    for (RunnerJob* job : jobs) job->failure = skip.problem;
  }
  for (Pending& launch : launches) {
    const std::optional<Problem>& need = launch.checkpoint->needs_runner;
    if (need && launch.job->failure)
      report_skipped(reporter_, launch.kernel->record, without_runner(*need, *launch.job->failure));
    if (need || (launch.job && sends_all && !launch.job->failure)) launch.kernel.reset();
    if (launch.job && launch.job->failure) launch.job.reset();
  }
  std::erase_if(launches, [](const Pending& launch) { return !launch.kernel; });
}

// Empties the list, unless it has to stop for a library that is being loaded. Then the launches are as they were.
void KernelReplay::replay_in_place(std::vector<Pending>& launches, const Kernel* just_closed) {
  if (launches.empty()) return;
  std::vector<SavedLaunch> saved;
  std::vector<Launch> records;
  for (Pending& launch : launches) {
    records.push_back(launch.kernel->record);
    saved.push_back(launch);
  }
  const bool has_ended = replay_launches(hardware_, store_, request_, reporter_, budget_, saved,
                                         launches.back().kernel.get() == just_closed);
  for (std::size_t i = 0; i < saved.size(); ++i) {
    if (has_ended) reporter_.send(message::LaunchDone{std::move(saved[i].kernel->record)});
    saved[i].kernel->record = std::move(records[i]);
  }
  if (has_ended) launches.clear();
}

void KernelReplay::replay(std::vector<Pending> launches, bool just_closed) {
  // A rough cost of a launch's experiments: starting the runner, and so many runs.
  constexpr double start_seconds = 1;
  constexpr double runs = 40;
  replayed_any_ = true;
  std::vector<Pending> subjects = request_.experiments || request_.probes_addresses ? launches : std::vector<Pending>();
  measure(std::move(launches), just_closed);
  std::vector<RunnerJob> jobs;
  double seconds = start_seconds;
  for (Pending& launch : subjects) {
    if (launch.job && budget_.allows(seconds += runs * launch.kernel_time)) jobs.push_back(std::move(*launch.job));
  }
  // Addresses come first, because the floor and a launch's counts without counters decide its experiments.
  if (!jobs.empty() && request_.probes_addresses) log_failure([&] { probe_addresses(jobs, runner_, reporter_); });
  if (!jobs.empty() && request_.experiments)
    log_failure([&] { make_experiments(std::move(jobs), runner_, reporter_); });
  subjects.clear();
  store_.trim();
}

void KernelReplay::measure(std::vector<Pending> launches, bool just_closed) {
  const std::shared_ptr<Kernel> last = just_closed ? launches.back().kernel : nullptr;
  // Moving the counters from one process to another takes 0.3 s. So a runner that has them takes all that it can, and a
  // mere preference does not split a window.
  const auto has_job = [](const Pending& launch) { return launch.job.has_value(); };
  const auto needs_runner = [](const Pending& launch) { return launch.checkpoint->needs_runner.has_value(); };
  const bool is_preferred =
      request_.prefers_runner || runner_.has_measured() || std::any_of(launches.begin(), launches.end(), needs_runner);
  const bool wants_runner = (request_.sample && !hardware_.sampler.available()) ||
                            (is_preferred && std::all_of(launches.begin(), launches.end(), has_job));
  replay_in_runner(launches, wants_runner, just_closed);
  replay_in_place(launches, last.get());
  // What is left met a library that is being loaded. The runner is not hindered by that, and nor are closed kernels.
  replay_in_runner(launches, true, true);
  replay_in_place(launches, last.get());
  for (const Pending& launch : std::exchange(launches, {})) {
    report_skipped(reporter_, launch.kernel->record,
                   {ProblemCode::thread_stuck,
                    "A library was being loaded, and its constructor may have been waiting for the replay.",
                    "Select a launch that comes after the program has loaded its libraries."});
  }
}

}  // namespace warpgauge
