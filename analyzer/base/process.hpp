#pragma once

#include <sys/types.h>

#include <map>
#include <optional>
#include <string>

#include "base/files.hpp"
#include "base/text.hpp"

namespace warpgauge {

struct SpawnOptions {
  std::map<std::string, std::string> environment;  // added to this process's environment
  int input = -1;                                  // file descriptors; with -1, the child inherits ours
  int output = -1;
  int errors = -1;
  // The child's working folder. `spawn` briefly changes this process's own, so code inside the profiled program must
  // leave this empty.
  Path folder;
};

// Throws InputError if the program cannot be started.
pid_t spawn(const Strings& command, const SpawnOptions& options);

// Runs a helper program and returns its stdout. If it fails, throws InputError with its stderr.
std::string run_tool(const Strings& command, const Path& folder = {});

std::optional<Path> find_on_path(const std::string& name);

// A command line that a shell would split into `words` again.
std::string shell_line(const Strings& words);

}  // namespace warpgauge
