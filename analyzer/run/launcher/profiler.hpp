#pragma once

#include "run/launcher/code_library.hpp"
#include "run/launcher/run.hpp"

namespace warpgauge {

struct Profile {
  Strings command;
  SpawnOptions spawn;
  Path collector;
  Request request;        // the task is kernel_replay or single_pass
  bool is_rerun = false;  // the program has run before, and has shown its output
  bool nvtx = false;
  bool whole_sources = false;
  bool notes_passed_over = true;
  std::function<CounterPlan(const DeviceInfo&)> plan;
  // Every counter that the report can use. In rounds, a launch gets only some of them.
  std::function<Strings(const DeviceInfo&)> all_counters;
  // In rounds: the counters that each launch of an unfinished capture should be given next.
  std::function<std::vector<Strings>(const Capture&)> next_round;
  // The experiments that each launch of an unfinished capture should get next.
  std::function<std::vector<std::vector<PlannedExperiment>>(const Capture&, const CodeLibrary&)> next_experiments;
  // What the address probe is to do for each launch of an unfinished capture.
  std::function<std::vector<AddressPlan>(const Capture&, const CodeLibrary&)> address_plans;
  bool without_counters = false;  // the user wants none
  bool needs_counts = false;      // the report uses instruction counts
  std::string why_no_addresses;   // set if the address probe is wanted, and this machine cannot run it
  // `adapt` may change the request for one process; `amend` may change all records before they enter the capture.
  std::function<void(const ProcessRecord&, Request&)> adapt = [](const ProcessRecord&, Request&) {};
  std::function<void(std::vector<ProcessRecord>&)> amend = [](std::vector<ProcessRecord>&) {};
  std::string duration_counter;  // times the repeats of application replay; none if empty
  std::function<void(const std::string&)> progress, notice;
  CodeLibrary::AddLines add_lines;
};

// Runs the program as many times as the profile takes. Whatever could not be measured is in the capture's problems.
Capture profile_program(const Profile& profile);

// Two steps of `profile_program` that blocks and `try` use too. The hooks refer to both arguments.
RunHooks hooks_of(const Profile& profile, CodeLibrary& code);
Capture assemble(const Profile& profile, CodeLibrary& code, RunResult run);

// Where the program starts.
std::string folder_of(const SpawnOptions& spawn);

// How many launches of a wanted name the other filters left out, and why; or "".
std::string launches_passed_over(const RunResult& run);
// Why a run selected no launch, and what to try.
Problem explain_no_match(const RunResult& run, const Selection& selection);

}  // namespace warpgauge
