#include <unistd.h>

#include "cli/commands.hpp"
#include "cli/measure.hpp"
#include "run/tracing.hpp"
#include "view/html/html.hpp"
#include "view/json/json.hpp"

namespace warpgauge {
namespace {

std::uint64_t parse_interval(const std::string& text) {
  constexpr double shortest = 2e3;
  constexpr double longest = 1e8;
  const std::size_t unit_at = std::min(text.find_first_not_of("0123456789."), text.size());
  const std::map<std::string_view, double> units{{"", 1e3}, {"ns", 1}, {"us", 1e3}, {"µs", 1e3}, {"ms", 1e6}};
  const auto unit = units.find(trim(std::string_view(text).substr(unit_at)));
  const double ns = unit == units.end() ? 0 : parse_number(text.substr(0, unit_at)).value_or(0) * unit->second;
  if (ns < shortest || ns > longest)
    throw InputError(concat("--interval takes a time from 2us to 100ms, not '", text, "'"));
  return static_cast<std::uint64_t>(ns);
}

}  // namespace

ExitCode run_timeline(const Strings& arguments) {
  OptionParser parser("timeline [OPTIONS] (CAPTURE | -- PROGRAM [ARGS])",
                      "Records kernels, copies, CUDA calls, NVTX ranges and sampled counters in one undisturbed run, "
                      "and says where the GPU waits. --format trace opens in Perfetto.");
  MeasureOptions options;
  OutputOptions output;
  Strings rule_folders;
  bool counters = true;
  std::uint64_t interval_ns = 0;
  options.selection.add_for_trace(parser);
  parser.group("Measuring");
  parser.custom(
      "--interval", "TIME", [&](const std::string& text) { interval_ns = parse_interval(text); },
      "Between samples, such as 10us (default: 5us, and longer as the run goes on)");
  parser.yes_no("--counters", counters, "With no: sample nothing");
  options.add_saving(parser);
  parser.list("--rules", "DIR", rule_folders, false, "Your own metrics and rules");
  output.add(parser, {"text", "json", "html", "trace"});
  const auto [captures, command] = parse_captures_or_program(parser, arguments);
  std::vector<Path> files = files_of(command.empty() ? captures : Strings{command[0]}, rule_folders);
  options.check(parser, !command.empty(), files);
  files.emplace_back(options.output);
  output.check(parser, files);
  if (command.empty()) parser.warn_of({"--interval", "--counters"}, "on a capture");
  if (!command.empty() && !counters) parser.warn_of({"--interval"}, "with --counters no");

  const Catalog catalog = load_catalog(rule_folders);
  Capture capture = command.empty()
                        ? load_traced(captures, options.selection)
                        : trace(options.selection.selection(), {counters ? &catalog : nullptr, interval_ns}, command,
                                {.output = output.takes_stdout() ? STDERR_FILENO : -1}, terminal_listener())
                              .capture;
  if (command.empty() && capture.traces.empty())
    throw InputError(
        concat("'", captures.front(), "' holds no timeline; 'warpgauge timeline -o FILE -- PROGRAM' saves one"));
  const ExitCode saved = attempt([&] { options.save(capture); });
  capture.launches.clear();  // those of a triage, whose problems are not the timeline's
  if (capture.traces.empty()) capture.traces.emplace_back();

  const Report report(catalog, capture, {});
  const Lanes lanes(*report.program);
  const ExitCode written = attempt([&] {
    if (output.format == "text") output.write(render_timeline_text(report, lanes, output.style()));
    if (output.format == "json") output.write(render_timeline_json(report, lanes));
    if (output.format == "trace") output.write(render_timeline_trace(lanes));
    if (output.format == "html") output.write(render_timeline_html(report, lanes));
  });
  say_problems(report);
  return std::max({saved, written, report.exit_code()});
}

}  // namespace warpgauge
