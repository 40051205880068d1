// Builds a capture from the collectors' messages.

#include <unistd.h>

#include <array>

#include "base/debug_log.hpp"
#include "base/secrets.hpp"
#include "run/launcher/profiler.hpp"
#include "sass/disassembly.hpp"

namespace warpgauge {
namespace {

// Where counters are denied or busy, the address probe takes their place by itself.
bool is_without_counters(const Profile& profile, const Launch& launch) {
  const bool was_refused = has_code(launch.problems, ProblemCode::counters_forbidden) ||
                           has_code(launch.problems, ProblemCode::counters_busy);
  return profile.without_counters ||
         (was_refused && launch.counters.numbers.empty() && profile.request.probes_addresses);
}

// With neither counters nor the probe's counts, no rule can be decided, and that must not look like a clean result.
void require_counts(Launch& launch, const Profile& profile) {
  if (!profile.without_counters || !profile.needs_counts || launch.status == Status::skipped || launch.is_closed())
    return;
  if (launch.addresses && !launch.addresses->visits.empty()) return;
  const char* why = !profile.why_no_addresses.empty() ? profile.why_no_addresses.c_str()
                    : launch.addresses
                        ? "Counting them needs nvdisasm, and compute capability 9.0 or earlier."
                        : "The address probe did not run it; docs/addresses.md lists the probe's limits.";
  launch.fail(Status::partial,
              {ProblemCode::no_instruction_counts, "Without counters, its instructions were not counted.", why});
}

void add_launch(Capture& capture, const Profile& profile, const ProcessRecord& process, Launch launch) {
  launch.without_counters = is_without_counters(profile, launch);
  const auto described = process.devices.find(launch.device);
  const DeviceInfo device = described != process.devices.end() ? described->second : DeviceInfo();
  const auto known = std::find_if(capture.devices.begin(), capture.devices.end(),
                                  [&](const auto& d) { return d.uuid == device.uuid; });
  launch.device = static_cast<std::uint32_t>(known - capture.devices.begin());
  if (known == capture.devices.end()) capture.devices.push_back(device);
  launch.process = process.hello.process;
  launch.process_name = process.hello.name;
  launch.rank = process.hello.rank;
  capture.launches.push_back(std::move(launch));
}

void record_plan(Capture& capture, const Profile& profile) {
  for (DeviceInfo& device : capture.devices) device.planned_counters = profile.all_counters(device);
}

Capture capture_so_far(const Profile& profile, CodeLibrary& code, const ProcessRecord& process,
                       const std::vector<std::uint64_t>& sequences) {
  Capture so_far;
  for (const std::uint64_t sequence : sequences) {
    add_launch(so_far, profile, process, process.launches.at(sequence));
    if (const auto known = process.tally.repeats.find(sequence); known != process.tally.repeats.end())
      so_far.launches.back().repeats = known->second;
  }
  record_plan(so_far, profile);
  code.add_to(so_far, profile.add_lines);
  debug_log("the code is disassembled");
  return so_far;
}

// CuPy compiles a temporary file that is named by a hash. It gets the name of its first measured kernel instead.
std::map<std::string, std::string> take_cupy_texts(Capture& capture) {
  std::map<std::string, std::string> texts;
  for (Launch& launch : capture.launches) {
    const std::string text = std::exchange(launch.source_text, "");
    for (FunctionCode& function : capture.functions) {
      for (std::string& file : function.files) {
        if (text.empty() || function.module != launch.module || !file.ends_with(".cubin.cu")) continue;
        file = concat("<CuPy ", launch.module, ">/", KernelName(launch.mangled).function, ".cu");
        texts[file] = text;
      }
    }
  }
  return texts;
}

}  // namespace

RunHooks hooks_of(const Profile& profile, CodeLibrary& code) {
  return {.request = [&profile](const ProcessRecord&) { return profile.request; },
          .plan = profile.plan,
          .cubin = [&code](message::Cubin cubin) { code.add(std::move(cubin)); },
          .progress = profile.progress,
          .notice = profile.notice,
          .next_round =
              [&](const ProcessRecord& process, const auto& sequences) {
                return profile.next_round(capture_so_far(profile, code, process, sequences));
              },
          .next_experiments =
              [&](const ProcessRecord& process, const auto& sequences) {
                return profile.next_experiments(capture_so_far(profile, code, process, sequences), code);
              },
          .address_plans =
              [&](const ProcessRecord& process, const auto& sequences) {
                return profile.address_plans(capture_so_far(profile, code, process, sequences), code);
              }};
}

Capture assemble(const Profile& profile, CodeLibrary& code, RunResult run) {
  Capture capture;
  capture.command = mask_secrets(profile.command);
  capture.folder = folder_of(profile.spawn);
  capture.problems = run.problems;
  capture.program_failure = run.program_failure;
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  std::stable_sort(run.processes.begin(), run.processes.end(), [](const auto& a, const auto& b) {
    return std::pair(a.hello.rank.size(), a.hello.rank) < std::pair(b.hello.rank.size(), b.hello.rank);
  });
  for (ProcessRecord& process : run.processes) {
    for (auto& [sequence, launch] : process.launches) {
      launch.host = host.data();
      launch.repeats = process.tally.repeats[sequence];
      launch.unlike_repeats = process.tally.unlike_repeats[sequence];
      require_counts(launch, profile);
    }
  }
  profile.amend(run.processes);
  for (ProcessRecord& process : run.processes) {
    for (auto& [sequence, launch] : process.launches) add_launch(capture, profile, process, std::move(launch));
  }
  if (capture.launches.empty() && capture.problems.empty())
    capture.problems.push_back(explain_no_match(run, profile.request.selection));
  if (const std::string others = launches_passed_over(run);
      !others.empty() && !capture.launches.empty() && profile.notes_passed_over)
    capture.notes.push_back({NoteCode::passed_over, concat("Not selected: ", others, '.')});
  if (!profile.why_no_addresses.empty() && !profile.without_counters && !capture.launches.empty())
    capture.notes.push_back({NoteCode::no_addresses, "No addresses were recorded. " + profile.why_no_addresses});
  record_plan(capture, profile);
  code.add_to(capture, profile.add_lines);
  const std::map<std::string, std::string> texts = take_cupy_texts(capture);
  capture.sources = read_sources(capture.functions, profile.whole_sources, texts);
  return capture;
}

}  // namespace warpgauge
