#include "cli/commands.hpp"

#include "capture/capture_file.hpp"

namespace warpgauge {

const std::vector<Command>& commands() {
  static const std::vector<Command> all{
      {"profile", run_profile, "measure a program's kernels and say why they are slow (the default)"},
      {"triage", run_triage, "where a whole program's GPU time can be saved"},
      {"timeline", run_timeline, "gaps, overlap and counters over time, with no replay"},
      {"launches", run_launches, "which kernels run, and for how long"},
      {"report", run_report, "report saved captures again, on any machine"},
      {"check", run_check, "the merge gate: judge every kernel by rules, budgets and a baseline"},
      {"lift", run_lift, "save one launch of a program as a capsule, which runs without the program"},
      {"try", run_try, "is an edited kernel right on a capsule's inputs, is it faster, and why"},
      {"diff", run_diff, "what got faster or slower between two captures, and why"},
      {"sass", run_sass, "the machine code of a capture, cubin or program"},
      {"explain", run_explain, "what a metric, counter, stall reason, rule or opcode means"},
      {"lesson", run_lesson, "predict a number, measure it, and understand the difference"},
      {"list", run_list, "sets, sections, rules, metrics, counters or chips"},
      {"validate", run_validate, "check your own definitions and run their examples"},
      {"doctor", run_doctor, "check the driver, CUPTI and the permission to read counters"},
  };
  return all;
}

OptionParser::Words parse_captures_or_program(OptionParser& parser, const Strings& arguments) {
  OptionParser::Words words = parser.parse(arguments);
  if (words.positional.empty() == words.program.empty())
    throw InputError("name either a capture, or a program after --");
  for (const auto& word : words.positional) {
    if (!word.ends_with(".wgcap") && !is_capture_file(word))
      throw InputError(concat("'", word, "' is not a capture; to run a program, put -- before it"));
  }
  return words;
}

}  // namespace warpgauge
