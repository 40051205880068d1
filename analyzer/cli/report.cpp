#include "cli/commands.hpp"
#include "service/saved.hpp"

namespace warpgauge {

ExitCode run_report(const Strings& arguments) {
  OptionParser parser =
      command_parser("report [OPTIONS] CAPTURE...",
                     "Reports saved captures with today's definitions. It needs no GPU, driver or CUPTI.");
  SelectionOptions selection;
  ContentChoice content;
  OutputOptions output;
  selection.add_names(parser);
  parser.count("-s,--launch-skip", selection.chosen.skip, 0, "Skip this many matching launches");
  parser.count("-c,--launch-count", selection.chosen.count, 1, "Report this many");
  selection.add_places(parser);
  add_content_options(parser, content);
  output.add(parser, report_formats.all());
  output.add_pages(parser);
  auto [paths, rest] = parser.parse(arguments);
  append(paths, rest);
  output.check(parser, files_of(paths, content.rule_folders));

  return show_run(report_formats, load_report(paths, selection.selection(), content, terminal_listener()), output);
}

}  // namespace warpgauge
