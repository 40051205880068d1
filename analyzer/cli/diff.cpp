#include "cli/commands.hpp"
#include "service/saved.hpp"

namespace warpgauge {
namespace {

std::string name_of(const std::string& path, const Capture& capture) {
  Strings command = capture.command;
  if (!command.empty()) command[0] = Path(command[0]).filename();
  return concat(path, " (", join(command, " "), capture.devices.empty() ? "" : " on " + capture.devices[0].name, ')');
}

}  // namespace

ExitCode run_diff(const Strings& arguments) {
  OptionParser parser =
      command_parser("diff [OPTIONS] BEFORE AFTER\ndiff --pair OLD=NEW CAPTURE",
                     "Says which kernels got faster or slower, which metrics explain it, and which findings were "
                     "fixed or introduced.");
  SelectionOptions selection;
  OutputOptions output;
  DiffOptions diffing;
  Strings folders;
  diffing.add(parser);
  parser.list("--rules", "DIR", folders, false, "Your own metrics and rules");
  selection.add_names(parser);
  output.add(parser, diff_formats.all());
  auto [paths, rest] = parser.parse(arguments);
  append(paths, rest);
  if (paths.size() != 2 && (paths.size() != 1 || diffing.pair_texts.empty()))
    throw InputError("diff takes two captures, BEFORE and AFTER");
  output.check(parser, files_of(paths, folders));
  const auto pairs = diffing.pairs();

  Catalog catalog = load_catalog(folders);
  const Capture before = load_captures({paths.front()}, selection.selection());
  const Capture after = load_captures({paths.back()}, selection.selection());
  Diff diff(std::move(catalog), before, after, pairs, terminal_listener());
  diff.comparison.before_name = name_of(paths.front(), before);
  diff.comparison.after_name = name_of(paths.back(), after);
  show(diff_formats, diff.comparison, output);
  if (diff.comparison.changes.empty())
    throw MeasureError("the captures have no kernel in common; name two with --pair OLD=NEW");
  return diff.exit_code();
}

}  // namespace warpgauge
