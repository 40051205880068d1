#pragma once

#include "cli/console.hpp"

namespace warpgauge {

// Each command takes the arguments that follow its name, and throws Error on failure.
ExitCode run_profile(const Strings& arguments);
ExitCode run_report(const Strings& arguments);
ExitCode run_launches(const Strings& arguments);
ExitCode run_triage(const Strings& arguments);
ExitCode run_timeline(const Strings& arguments);
ExitCode run_check(const Strings& arguments);
ExitCode run_lift(const Strings& arguments);
ExitCode run_try(const Strings& arguments);
ExitCode run_diff(const Strings& arguments);
ExitCode run_sass(const Strings& arguments);
ExitCode run_lesson(const Strings& arguments);
ExitCode run_list(const Strings& arguments);
ExitCode run_explain(const Strings& arguments);
ExitCode run_validate(const Strings& arguments);
ExitCode run_doctor(const Strings& arguments);

struct Command {
  const char* name;
  ExitCode (*run)(const Strings&);
  const char* summary;
};
const std::vector<Command>& commands();

// For a command that takes either captures, or a program after "--". Throws InputError unless it has one of the two.
OptionParser::Words parse_captures_or_program(OptionParser& parser, const Strings& arguments);

}  // namespace warpgauge
