#pragma once

#include <sys/types.h>

#include <map>
#include <optional>
#include <string>

#include "base/files.hpp"
#include "base/text.hpp"

namespace warpgauge {

struct SpawnOptions {
  std::map<std::string, std::string> environment;  // added to ours
  int input = -1;                                  // descriptors; -1 inherits ours
  int output = -1;
  int errors = -1;
  Path folder;  // changes our own for a moment, so it is not for code that runs inside the program
};

// Throws InputError if the program cannot be started.
pid_t spawn(const Strings& command, const SpawnOptions& options);

// Runs a helper program and returns its output. Throws InputError with its complaint if it fails.
std::string run_tool(const Strings& command, const Path& folder = {});

std::optional<Path> find_on_path(const std::string& name);

// A command line that a shell would split into `words` again.
std::string shell_line(const Strings& words);

}  // namespace warpgauge
