#include "cli/commands.hpp"
#include "service/programs.hpp"
#include "service/saved.hpp"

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
  OptionParser parser =
      command_parser("timeline [OPTIONS] (CAPTURE | -- PROGRAM [ARGS])",
                     "Records kernels, copies, CUDA calls, NVTX ranges and sampled counters in one undisturbed run, "
                     "and says where the GPU waits. --format trace opens in Perfetto.");
  MeasureOptions options;
  OutputOptions output;
  Strings rule_folders;
  TimelineSettings sampling;
  options.selection.add_for_trace(parser);
  options.add_window(parser);
  parser.group("Measuring");
  parser.custom(
      "--interval", "TIME", [&](const std::string& text) { sampling.interval_ns = parse_interval(text); },
      "Between samples, such as 10us (default: 5us, and longer as the run goes on)");
  parser.yes_no("--counters", sampling.samples_counters, "With no: sample nothing");
  options.add_saving(parser);
  parser.list("--rules", "DIR", rule_folders, false, "Your own metrics and rules");
  output.add(parser, timeline_formats.all());
  const auto [captures, command] = parse_captures_or_program(parser, arguments);
  std::vector<Path> files = files_of(command.empty() ? captures : Strings{command[0]}, rule_folders);
  options.check(parser, !command.empty(), files);
  files.emplace_back(options.output);
  output.check(parser, files);
  if (command.empty()) parser.warn_no_effect({"--interval", "--counters"}, "on a capture");
  if (!command.empty() && !sampling.samples_counters) parser.warn_no_effect({"--interval"}, "with --counters no");

  const Settings settings = options.settings(terminal_listener());
  Measurement measured = command.empty()
                             ? load_timeline(captures, settings.selection, rule_folders)
                             : timeline({command, spawn_options_for(output)}, rule_folders, sampling, settings);
  const ExitCode saved = save(measured.capture, options);
  // A triage capture also has measured launches, whose problems must not be reported for the timeline.
  measured.capture.launches.clear();
  if (measured.capture.traces.empty()) measured.capture.traces.emplace_back();
  return std::max(saved, show_run(timeline_formats, measured, output));
}

}  // namespace warpgauge
