#include "cli/commands.hpp"
#include "service/programs.hpp"
#include "service/saved.hpp"

namespace warpgauge {

ExitCode run_triage(const Strings& arguments) {
  OptionParser parser = command_parser(
      "triage [OPTIONS] (CAPTURE... | -- PROGRAM [ARGS])",
      "Says what to change in a program, and ranks its kernels, copies and gaps by the time that can be saved.");
  MeasureOptions options;
  OutputOptions output;
  Strings rule_folders;
  options.selection.add_for_trace(parser);
  options.add_window(parser);
  parser.group("Measuring");
  options.add_limits(parser);
  parser.flag("--rerun", options.chosen.rerun,
              "Run the program twice: undisturbed for its times, and then for counters");
  options.add_saving(parser);
  parser.list("--rules", "DIR", rule_folders, false, "Your own metrics and rules");
  output.add(parser, ranking_formats.all());
  output.add_ranking(parser);
  const auto [captures, command] = parse_captures_or_program(parser, arguments);
  std::vector<Path> files = files_of(command.empty() ? captures : Strings{command[0]}, rule_folders);
  options.check(parser, !command.empty(), files);
  files.emplace_back(options.output);
  output.check(parser, files);

  const Settings settings = options.settings(terminal_listener());
  const Measurement measured =
      command.empty() ? load_triage(captures, settings.selection, {.rule_folders = rule_folders}, settings.listener)
                      : triage({command, spawn_options_for(output)}, rule_folders, settings);
  const ExitCode saved = save(measured.capture, options);
  return std::max(saved, show_run(ranking_formats, measured, output));
}

}  // namespace warpgauge
