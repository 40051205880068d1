#include "service/lift.hpp"

#include "analysis/metrics/units.hpp"
#include "capsule/capsule_file.hpp"
#include "cli/commands.hpp"

namespace warpgauge {

ExitCode run_lift(const Strings& arguments) {
  OptionParser parser = command_parser(
      "lift [OPTIONS] -o NAME [--] PROGRAM [ARGS]",
      "Saves the first chosen launch as NAME.wgkernel: its code, its arguments, the memory that it can reach, and its "
      "result. profile, check and try take that capsule in the place of the program.");
  SelectionOptions selection;
  Settings settings{.listener = terminal_listener()};
  std::string output;
  bool force = false;
  bool all_memory = false;
  selection.add_for_trace(parser);
  parser.count("-s,--launch-skip", selection.chosen.skip, 0, "Skip this many matching launches");
  parser.flag("--last", selection.chosen.only_final,
              "Lift the kernel's final launch; runs the program once more to find it");
  parser.group("Lifting");
  parser.text("-o,--export", "NAME", output, "The capsule; %h, %p and %q{VARIABLE} are filled in");
  parser.flag("-f,--force-overwrite", force, "Replace that file if it exists");
  parser.flag("--all-memory", all_memory, "Save all of the program's GPU memory, and not only what pointers lead to");
  parser.yes_no("--kill", settings.kill, "End the program once the launch is saved");
  add_seconds_option(parser, "--timeout", settings.timeout_seconds,
                     "Give up on a launch that takes longer than this (default: 10)");
  add_debug_log_option(parser);
  parser.group("");
  parser.count("-c,--launch-count", selection.chosen.count, 1, "");
  const Strings command = parser.parse(arguments, true).program;
  if (selection.chosen.count > 1) throw InputError("a capsule holds one launch; choose it with -k and -s");
  if (output.empty()) throw InputError("name the capsule with -o NAME");
  output = expand_file_name(output);
  if (!output.ends_with(capsule_extension)) output += capsule_extension;
  require_writable(output);
  require_distinct("-o", output, files_of({command.empty() ? "" : command[0]}));
  if (!force && exists(Path(output))) throw InputError(concat("'", output, "' exists; give -f to replace it"));
  settings.selection = selection.selection();

  const auto [capsule, program_failure] = lift({command, {}}, settings, output, all_memory);
  double bytes = 0;
  for (const Capsule::Piece& piece : capsule.pieces) bytes += static_cast<double>(piece.memory.size);
  say(concat("saved ", output, ": ", KernelName(capsule.shape.mangled).brief, ' ', format_shape(capsule.shape),
             ", with ", format_quantity(bytes, "byte"), " of memory"));
  if (capsule.varies)
    say("its result differs from run to run, as with floating-point atomics, so 'try' will need --rtol or --atol");
  if (program_failure.empty()) return ExitCode::done;
  say("the program " + program_failure);
  return ExitCode::program_failed;
}

}  // namespace warpgauge
