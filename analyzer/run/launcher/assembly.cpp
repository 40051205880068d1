// Builds a capture from the collectors' messages.

#include <unistd.h>

#include <array>

#include "base/debug_log.hpp"
#include "base/secrets.hpp"
#include "run/launcher/profiler.hpp"
#include "sass/disassembly.hpp"

namespace warpgauge {
namespace {

void add_launch(Capture& capture, const ProcessRecord& process, Launch launch) {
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
    add_launch(so_far, process, process.launches.at(sequence));
    if (const auto known = process.tally.repeats.find(sequence); known != process.tally.repeats.end())
      so_far.launches.back().repeats = known->second;
  }
  record_plan(so_far, profile);
  code.add_to(so_far, profile.add_lines);
  debug_log("the code is disassembled");
  return so_far;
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
    }
    profile.amend(process);
    for (auto& [sequence, launch] : process.launches) add_launch(capture, process, std::move(launch));
  }
  if (capture.launches.empty() && capture.problems.empty())
    capture.problems.push_back(explain_no_match(run, profile.request.selection));
  if (const std::string others = launches_passed_over(run);
      !others.empty() && !capture.launches.empty() && profile.notes_passed_over)
    capture.notes.push_back({NoteCode::passed_over, concat("Not selected: ", others, '.')});
  record_plan(capture, profile);
  code.add_to(capture, profile.add_lines);
  capture.sources = read_sources(capture.functions, profile.whole_sources);
  return capture;
}

}  // namespace warpgauge
