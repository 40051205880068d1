#include "run/launcher/profiler.hpp"

#include <fcntl.h>
#include <unistd.h>

namespace warpgauge {
namespace {

// Threads may interleave differently in another run, so a launch is found by its place among its own kernel's launches.
const Launch* counterpart(const ProcessRecord& process, const Launch& launch, bool by_final) {
  const Launch* found = nullptr;
  const auto matches = [&](const Launch& other) {
    return other.mangled == launch.mangled && (by_final || other.occurrence == launch.occurrence) &&
           other.grid == launch.grid && other.block == launch.block && other.dynamic_shared == launch.dynamic_shared;
  };
  if (const auto same = process.launches.find(launch.sequence);
      !by_final && same != process.launches.end() && matches(same->second)) {
    return &same->second;
  }
  for (const auto& entry : process.launches) {
    if (matches(entry.second)) found = &entry.second;
  }
  return found;
}

const ProcessRecord* counterpart(const RunResult& run, const ProcessRecord& process) {
  const auto found =
      std::find_if(run.processes.begin(), run.processes.end(), [&](const auto& p) { return p.key == process.key; });
  return found != run.processes.end() ? &*found : nullptr;
}

class Profiler {
 public:
  explicit Profiler(const Profile& profile) : profile_(profile), input_start_(lseek(STDIN_FILENO, 0, SEEK_CUR)) {}

  Capture run() {
    const Request& request = profile_.request;
    if (request.selection.only_final) {
      profile_.notice("--last: running the program once to find each kernel's final launch");
      Request listing = request;
      listing.task = Task::listing;
      listing.selection.only_final = false;
      listing_ = run_once(listing, true);
    }
    if (listing_.interrupted) {
      main_ = listing_;
    } else if (request.task == Task::single_pass) {
      replay_application();
    } else {
      main_ = run_once(request, profile_.is_rerun);
      drop_superseded(main_);
    }
    return assemble(profile_, code_, std::move(main_));
  }

 private:
  RunResult run_once(const Request& request, bool quiet) {
    SpawnOptions options = profile_.spawn;
    const Descriptor nothing(open("/dev/null", O_RDWR | O_CLOEXEC));
    // The program's output is shown once. Input that cannot be read twice goes to that run.
    if (quiet) options.output = options.errors = nothing.get();
    if (quiet && (input_start_ < 0 || isatty(STDIN_FILENO) != 0)) options.input = nothing.get();
    if (input_start_ >= 0) lseek(STDIN_FILENO, input_start_, SEEK_SET);

    RunHooks hooks = hooks_of(profile_, code_);
    hooks.window_end = request.window_end();
    hooks.request = [&](const ProcessRecord& process) {
      Request own = request;
      if (const ProcessRecord* listed = counterpart(listing_, process)) {
        for (const auto& [name, tally] : listed->tally.matching) own.selection.final_launches[name] = tally.last;
      }
      profile_.adapt(process, own);
      return own;
    };
    hooks.earlier_image = [this](const ProcessRecord& process, const Launch& launch) -> std::string {
      const ProcessRecord* earlier = counterpart(previous_, process);
      const Launch* same =
          earlier != nullptr ? counterpart(*earlier, launch, profile_.request.selection.only_final) : nullptr;
      return same != nullptr && earlier->images.contains(same->sequence) ? earlier->images.at(same->sequence) : "";
    };
    hooks.plan = [&](const DeviceInfo& device) {
      return only_times(request) ? CounterPlan{request.candidate_counters} : profile_.plan(device);
    };
    return run_program(profile_.command, options, profile_.collector, profile_.nvtx, hooks);
  }

  [[nodiscard]] bool only_times(const Request& request) const {
    return request.task == Task::single_pass && request.pass == 0 && request.collect_counters &&
           request.candidate_counters == Strings{profile_.duration_counter};
  }

  // With --last, a launch that turned out not to be the final one is dropped.
  void drop_superseded(RunResult& run) const {
    if (!profile_.request.selection.only_final) return;
    for (ProcessRecord& process : run.processes) {
      std::map<std::string, std::uint64_t> latest;
      for (const auto& [sequence, launch] : process.launches) latest[launch.mangled] = sequence;
      std::erase_if(process.launches, [&](const auto& entry) { return latest[entry.second.mangled] != entry.first; });
      for (const auto& [name, tally] : process.tally.matching) {
        if (latest.contains(name) && process.launches[latest[name]].occurrence + 1 >= tally.launches) continue;
        if (latest.contains(name)) process.launches.erase(latest[name]);
        run.problems.push_back({ProblemCode::runs_differ,
                                concat("The final launch of ", KernelName(name).brief,
                                       " was missed: the program launches it differently from run to run."),
                                "Choose it with -s or an NVTX range."});
      }
    }
  }

  // Calls `merge` with each launch of the main run and its counterpart in a later run. False if the runs differ.
  template <class Merge>
  bool merge_from(const RunResult& later, Status if_missing, Merge merge) {
    bool same = true;
    for (ProcessRecord& process : main_.processes) {
      const ProcessRecord* other = counterpart(later, process);
      for (auto& [sequence, launch] : process.launches) {
        if (launch.status == Status::skipped) continue;
        const Launch* again =
            other != nullptr ? counterpart(*other, launch, profile_.request.selection.only_final) : nullptr;
        if (merge(launch, again)) continue;
        same = false;
        launch.fail(if_missing, {ProblemCode::runs_differ,
                                 concat("The program's runs differ: a later run",
                                        later.program_failure.empty() ? "" : " " + later.program_failure + " and",
                                        " did not have this launch of ", KernelName(launch.mangled).brief,
                                        " with the shape ", format_shape(launch), '.'),
                                 "Make the program deterministic, or measure in one run (kernel replay, -c 1)."});
      }
    }
    main_.interrupted = main_.interrupted || later.interrupted;
    if (later.interrupted && main_.program_failure.empty()) main_.program_failure = "was interrupted";
    for (const Problem& problem : later.problems) add_once(main_.problems, problem);
    return same;
  }

  static bool take_measurements(Launch& launch, const Launch* again) {
    if (again == nullptr) return false;
    for (const Problem& problem : again->problems) launch.fail(Status::partial, problem);
    if (!again->counters.numbers.empty()) launch.counters = again->counters;
    if (again->counts) launch.counts = again->counts;
    if (again->samples) launch.samples = again->samples;
    return true;
  }

  bool take_timing(Launch& launch, const Launch* again) const {
    if (again == nullptr) return false;
    if (const auto duration = again->counters.find(profile_.duration_counter)) launch.timings.push_back(*duration);
    return true;
  }

  static std::size_t count_launches(const RunResult& run) {
    std::size_t count = 0;
    for (const ProcessRecord& process : run.processes) count += process.launches.size();
    return count;
  }

  [[nodiscard]] Request only(bool Request::*what, std::uint32_t pass) const {
    Request request = profile_.request;
    request.collect_counters = request.count_instructions = request.sample = false;
    request.*what = true;
    request.pass = pass;
    return request;
  }

  // The runs of application replay that follow the first.
  [[nodiscard]] std::vector<Request> later_runs() const {
    constexpr int timed_repeats = 3;
    std::vector<Request> rest;
    std::uint32_t passes = 0;
    bool any_measured = false;
    std::set<std::uint64_t> sequences;  // whose instructions may be counted
    for (const ProcessRecord& process : main_.processes) {
      for (const auto& [sequence, launch] : process.launches) {
        passes = std::max(passes, launch.passes);
        if (launch.status != Status::measured) continue;
        any_measured = true;
        if (!launch.is_closed()) sequences.insert(sequence);
      }
    }
    for (std::uint32_t pass = 1; pass < passes; ++pass) rest.push_back(only(&Request::collect_counters, pass));
    // Without replay, CUPTI's SASS metrics serve only one launch in a process.
    for (const std::uint64_t sequence : profile_.request.count_instructions ? sequences : std::set<std::uint64_t>()) {
      Request& request = rest.emplace_back(only(&Request::count_instructions, 0));
      request.first_sequence = request.last_sequence = sequence;
    }
    if (profile_.request.sample && !sequences.empty()) rest.push_back(only(&Request::sample, 0));
    if (rest.empty() || !any_measured) return {};
    // The counter image has one duration for all passes, so the spread takes runs of its own.
    for (int repeat = 0; repeat < timed_repeats && !profile_.duration_counter.empty(); ++repeat)
      rest.emplace_back(only(&Request::collect_counters, 0)).candidate_counters = {profile_.duration_counter};
    return rest;
  }

  void replay_application() {
    main_ = run_once(only(&Request::collect_counters, 0), false);
    drop_superseded(main_);
    previous_ = main_;
    const std::vector<Request> rest = later_runs();
    if (rest.empty()) return;

    profile_.notice(
        concat("application replay: running the program ", counted(rest.size(), "more time"), ", its output hidden"));
    for (const Request& request : rest) {
      bool same = !main_.interrupted;
      if (same) {
        RunResult later = run_once(request, true);
        const bool whole = request.first_sequence != request.last_sequence;
        if (whole) drop_superseded(later);
        const auto take = [&](Launch& launch, const Launch* again) {
          if (only_times(request)) return take_timing(launch, again);
          return (!whole && launch.sequence != request.first_sequence) || take_measurements(launch, again);
        };
        same = merge_from(later, Status::skipped, take) && (!whole || count_launches(later) == count_launches(main_));
        previous_ = std::move(later);
      }
      if (same) continue;
      const Problem why =
          main_.interrupted ? Problem{ProblemCode::interrupted, "Application replay was interrupted.", ""}
                            : Problem{ProblemCode::runs_differ,
                                      "Application replay stopped: the program's launches differ from run to run.", ""};
      merge_from({}, Status::skipped, [&why](Launch& launch, const Launch* /*again*/) {
        launch.fail(Status::skipped, why);
        launch.counters = {};
        return true;
      });
      return;
    }
  }

  const Profile& profile_;
  off_t input_start_;
  CodeLibrary code_;
  RunResult listing_, main_, previous_;
};

}  // namespace

std::string folder_of(const SpawnOptions& spawn) {
  return std::filesystem::absolute(spawn.folder.empty() ? "." : spawn.folder).lexically_normal().string();
}

Capture profile_program(const Profile& profile) { return Profiler(profile).run(); }

}  // namespace warpgauge
