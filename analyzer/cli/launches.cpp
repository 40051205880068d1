#include <unistd.h>

#include "analysis/program/program_report.hpp"
#include "base/pattern.hpp"
#include "cli/commands.hpp"
#include "cli/measure.hpp"
#include "run/tracing.hpp"
#include "view/json/json.hpp"
#include "view/text/csv.hpp"

namespace warpgauge {
namespace {

std::string suggestion_for(const TimelineSummary& timeline, const Strings& filters, const Strings& command) {
  if (timeline.kernels.empty()) return "";
  const KernelName top(timeline.kernels.front().name);
  const bool ambiguous = std::any_of(timeline.kernels.begin() + 1, timeline.kernels.end(),
                                     [&top](const auto& row) { return KernelName(row.name).function == top.function; });
  Strings words{"warpgauge", "-k", Pattern::literal(ambiguous ? top.mangled : top.function)};
  if (ambiguous) words.insert(words.end(), {"--kernel-name-base", "mangled"});
  append(words, filters);
  words.emplace_back("--");
  append(words, command);
  return shell_line(words);
}

}  // namespace

ExitCode run_launches(const Strings& arguments) {
  OptionParser parser("launches [OPTIONS] [--] PROGRAM [ARGS]",
                      "Lists the kernels and copies of one run with their times, and how busy the GPU was. Nothing is "
                      "replayed, and no permission "
                      "for counters is needed.");
  SelectionOptions selection;
  OutputOptions output;
  selection.add_for_trace(parser);
  output.add(parser, {"text", "json", "csv"});
  add_debug_log_option(parser);
  const Strings command = parser.parse(arguments, true).program;
  output.check(parser, files_of({command.empty() ? "" : command[0]}));
  const Capture capture = trace(selection.selection(), {}, command,
                                {.output = output.takes_stdout() ? STDERR_FILENO : -1}, terminal_listener())
                              .capture;
  const TimelineSummary timeline(chosen_work(capture.traces, capture.traced));

  const std::string suggestion = suggestion_for(timeline, place_options(capture.traced), capture.command);
  if (output.format == "json") output.write(render_launches_json(timeline, suggestion));
  if (output.format == "csv") output.write(render_launches_csv(timeline));
  if (output.format == "text" && timeline.span > 0)
    output.write(render_launches_text(timeline, suggestion, output.style()));
  for (const auto& problem : capture.problems) say(problem.text());
  if (capture.program_failure.empty()) return capture.problems.empty() ? ExitCode::done : ExitCode::unmeasured;
  say("the program " + capture.program_failure);
  return ExitCode::program_failed;
}

}  // namespace warpgauge
