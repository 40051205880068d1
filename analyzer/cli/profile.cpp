#include "cli/commands.hpp"
#include "service/programs.hpp"
#include "service/saved.hpp"

namespace warpgauge {
namespace {

std::string overview() {
  std::string text =
      "Replays the kernels of an unmodified CUDA program for their hardware counters, and says why they are "
      "slow.\n\nCommands:";
  for (const Command& command : commands())
    text += concat("\n  ", command.name, std::string(10 - std::string_view(command.name).size(), ' '), command.summary);
  return text +
         "\n\nExit codes: 0 done; 1 check found a violation; 2 bad usage or file; 3 not everything was measured; 4 the "
         "program failed.";
}

// Flags that people know from other profilers, and that stand for one of our commands.
struct FamiliarFlags {
  void add(OptionParser& parser) {
    parser.group("Familiar flags");
    parser.list("-i,--import", "FILE", captures, false, "The same as 'report FILE'");
    for (auto& [flag, given] : lists) parser.flag(flag, given, concat("The same as 'list ", subject_of(flag), "'"));
    parser.text("--chips,--chip", "CHIP", chips, "The chip for --query-metrics");
  }
  static std::string subject_of(const std::string& flag) {
    return flag.starts_with("--query") ? "counters" : flag.substr(flag.rfind('-') + 1);
  }

  Strings captures;
  std::string chips;
  std::map<std::string, bool> lists{{"--list-sets", false},    {"--list-sections", false}, {"--list-rules", false},
                                    {"--list-metrics", false}, {"--query-metrics", false}, {"--query-events", false}};
};

}  // namespace

ExitCode run_profile(const Strings& arguments) {
  OptionParser parser =
      command_parser("[profile] [OPTIONS] [--] (PROGRAM [ARGS] | CAPSULE)\nCOMMAND --help\n--version", overview());
  MeasureOptions options;
  ContentChoice content;
  OutputOptions output;
  FamiliarFlags familiar;
  options.add(parser);
  add_content_options(parser, content);
  output.add(parser, report_formats.all());
  output.add_pages(parser);
  familiar.add(parser);
  const Strings command = parser.parse(arguments, true).program;
  for (const auto& [flag, given] : familiar.lists) {
    if (!given) continue;
    Strings words{FamiliarFlags::subject_of(flag)};
    if (!familiar.chips.empty()) words.insert(words.end(), {"--chips", familiar.chips});
    for (const auto& folder : content.rule_folders) words.insert(words.end(), {"--rules", folder});
    return run_list(words);
  }
  if (!familiar.captures.empty() && !command.empty()) throw InputError("give either -i or a program, not both");
  parser.warn_no_effect({"--chips"}, "without --query-metrics");
  std::vector<Path> files = files_of(command.empty() ? familiar.captures : Strings{command[0]}, content.rule_folders);
  options.check(parser, familiar.captures.empty(), files);
  files.emplace_back(options.output);
  output.check(parser, files);

  const bool shows_source = output.page == Page::source || !output.source_views.empty();
  if (familiar.captures.empty() && content.is_default() && shows_source) content.set = "detailed";
  const Settings settings = options.settings(terminal_listener());
  const Measurement measured = familiar.captures.empty()
                                   ? profile({command, spawn_options_for(output)}, content, settings)
                                   : load_report(familiar.captures, settings.selection, content, settings.listener);
  // Save the capture before writing the report. If either fails, as on a full disk, the other is still attempted.
  const ExitCode saved = save(measured.capture, options);
  return std::max(saved, show_run(report_formats, measured, output));
}

}  // namespace warpgauge
