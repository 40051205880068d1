#pragma once

#include "launcher/code_library.hpp"
#include "launcher/run.hpp"

namespace warpgauge {

struct Profile {
  Strings command;
  SpawnOptions spawn;
  Path collector;
  Request request;  // the task is kernel_replay or single_pass
  bool may_rerun = true;
  bool nvtx = false;
  bool whole_sources = false;
  std::function<Strings(const DeviceInfo&)> plan;
  std::string duration_counter;  // times the repeats of application replay; none if empty
  std::function<void(const std::string&)> progress, notice;
  CodeLibrary::AddLines add_lines;
};

// Runs the program as many times as the profile takes. Whatever could not be measured is in the capture's problems.
Capture profile_program(const Profile& profile);

// Why a run selected no launch, and what to try.
std::string explain_no_match(const RunResult& run, const Selection& selection);

}  // namespace warpgauge
