#include "cli/check_outcome.hpp"
#include "cli/commands.hpp"
#include "options/checking.hpp"

namespace warpgauge {
namespace {

ExitCode run_gate(const Strings& arguments, OutcomeReport& outcome) {
  OptionParser parser =
      command_parser("check [OPTIONS] [CAPTURE... | CAPSULE... | -- PROGRAM [ARGS]]",
                     "The merge gate: judges every distinct kernel by the rules, and by the budgets, waivers and "
                     "baseline of warpgauge.yaml. With "
                     "neither captures nor a program, it runs the programs of that file.");
  CheckOptions options(parser);
  const OutputOptions& output = options.output;
  Check check(options.parse(arguments));
  outcome.protect(check.baseline_file());
  options.validate(check);
  check.read_baseline();
  outcome.write_unfinished(check.catalog(), output);

  const Listener listener = terminal_listener();
  // A saved capture or an HTML page is used for more than pass or fail, so collect every counter for them.
  const bool collects_all = !options.measuring.output.empty() || output.format == Format::html;
  const Capture& capture =
      check.collect(options.measuring.settings(listener), collects_all, spawn_options_for(output).output);
  const ExitCode saved = save(capture, options.measuring);
  const MergeGate& gate = check.judge(options.accept_command(check), listener);
  const ExitCode written = attempt([&] { show(check_formats, gate, output); });
  if (output.format != Format::text || !output.log_file.empty()) {
    for (const auto& warning : gate.warnings) listener.warning(warning);
    say(concat("check ", gate.outcome(), ". ", gate.summary()));
  }
  // Exit without running destructors: freeing the report would take a quarter as long as building it.
  std::exit(static_cast<int>(std::max({gate.exit_code, saved, written})));
}

}  // namespace

ExitCode run_check(const Strings& arguments) {
  OutcomeReport outcome(arguments);
  try {
    return run_gate(arguments, outcome);
  } catch (const std::exception& error) {
    outcome.write_failure(error);
    throw;
  }
}

}  // namespace warpgauge
