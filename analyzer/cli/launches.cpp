#include "cli/commands.hpp"
#include "service/programs.hpp"

namespace warpgauge {

ExitCode run_launches(const Strings& arguments) {
  OptionParser parser =
      command_parser("launches [OPTIONS] [--] PROGRAM [ARGS]",
                     "Lists the kernels and copies of one run with their times, and how busy the GPU was. Nothing is "
                     "replayed, and no permission "
                     "for counters is needed.");
  SelectionOptions selection;
  OutputOptions output;
  selection.add_for_trace(parser);
  output.add(parser, launches_formats.all());
  add_debug_log_option(parser);
  const Strings command = parser.parse(arguments, true).program;
  output.check(parser, files_of({command.empty() ? "" : command[0]}));
  const Capture capture = list_launches({command, spawn_options_for(output)},
                                        {.selection = selection.selection(), .listener = terminal_listener()});
  show(launches_formats, capture, output);
  for (const auto& problem : capture.problems) say(problem.text());
  if (capture.program_failure.empty()) return capture.problems.empty() ? ExitCode::done : ExitCode::unmeasured;
  say("the program " + capture.program_failure);
  return ExitCode::program_failed;
}

}  // namespace warpgauge
