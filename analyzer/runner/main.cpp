// The runner: a process of our own in which a launch is replayed. It may crash or hang at no cost to anybody.
// protocol/runner_messages.hpp says how it is driven.

#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <iostream>

#include "runner/server.hpp"

namespace warpgauge {
namespace {

// Leaves the parent's children and its terminal, and lets go of what it has inherited: a pipe that stayed open here
// would keep its reader waiting, and a collector must not be injected twice.
void detach() {
  if (fork() != 0) std::_Exit(0);
  setsid();
  std::vector<int> inherited;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd"))
    inherited.push_back(std::stoi(entry.path().filename()));
  for (const int descriptor : inherited) {
    if (descriptor > STDERR_FILENO) close(descriptor);
  }
  for (const char* variable : {"CUDA_INJECTION64_PATH", "NVTX_INJECTION64_PATH", socket_variable}) unsetenv(variable);
}

[[noreturn]] void serve(pid_t parent) {
  detach();
  ParentLink link(parent);
  Server server(link);
  server.serve();
  std::_Exit(0);
}

// Starts this program again, which gives it another layout of addresses. It returns only if that has not helped.
void start_again(char** arguments) {
  constexpr const char* variable = "WARPGAUGE_RUNNER_STARTS";
  const double starts = parse_number(environment(variable).value_or("")).value_or(1);
  setenv(variable, concat(starts + 1).c_str(), 1);
  if (starts < most_runner_starts) execv(own_executable().c_str(), arguments);
}

int launch_once(const Path& capsule, const Path& error_file, char** arguments) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  try {
    const CapsuleFile file(capsule);
    const Layout layout(file.capsule);
    const std::unique_ptr<Gpu> gpu = open_gpu_for(file.capsule);
    Stage(file, layout, *gpu).run({"", file.capsule.shape}, Image(layout, file, Image::Moment::before), nullptr);
    return 0;
  } catch (const std::exception& error) {
    if (dynamic_cast<const NeedsNewProcess*>(&error) != nullptr) start_again(arguments);
    write_file(error_file, error.what());
  }
  return static_cast<int>(ExitCode::unmeasured);
}

int run(const Strings& words, char** arguments) {
  if (words.size() == 2 && words[0] == "serve") serve(static_cast<pid_t>(parse_number(words[1]).value_or(-1)));
  if (words.size() == 3 && words[0] == "launch") return launch_once(words[1], words[2], arguments);
  std::cerr << "warpgauge starts this program itself; see 'warpgauge try --help'\n";
  return static_cast<int>(ExitCode::bad_input);
}

}  // namespace
}  // namespace warpgauge

int main(int argc, char** argv) { return warpgauge::run({argv + 1, argv + argc}, argv); }
