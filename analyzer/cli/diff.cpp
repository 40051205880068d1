#include "cli/commands.hpp"
#include "view/html/html.hpp"
#include "view/json/json.hpp"
#include "view/text/markdown.hpp"

namespace warpgauge {
namespace {

std::string name_of(const std::string& path, const Capture& capture) {
  Strings command = capture.command;
  if (!command.empty()) command[0] = Path(command[0]).filename();
  return concat(path, " (", join(command, " "), capture.devices.empty() ? "" : " on " + capture.devices[0].name, ')');
}

}  // namespace

void DiffOptions::add(OptionParser& parser) {
  parser.list("--pair", "OLD=NEW", pair_texts, false,
              "Compare two kernels of different names, each given by its name or a regex");
}

std::vector<std::pair<Pattern, Pattern>> DiffOptions::pairs() const {
  std::vector<std::pair<Pattern, Pattern>> pairs;
  for (const auto& text : pair_texts) {
    const Strings sides = split(text, '=');
    if (sides.size() != 2 || sides[0].empty() || sides[1].empty())
      throw InputError(concat("--pair takes OLD=NEW, not '", text, "'"));
    pairs.emplace_back(Pattern(sides[0]), Pattern(sides[1]));
  }
  return pairs;
}

std::string render_comparison(const RunComparison& comparison, const std::string& format, Style style) {
  if (format == "json") return render_diff_json(comparison);
  if (format == "markdown") return render_diff_markdown(comparison);
  if (format == "html") return render_diff_html(comparison);
  return render_diff_text(comparison, style);
}

ExitCode run_diff(const Strings& arguments) {
  OptionParser parser("diff [OPTIONS] BEFORE AFTER\ndiff --pair OLD=NEW CAPTURE",
                      "Says which kernels got faster or slower, which metrics explain it, and which findings were "
                      "fixed or introduced.");
  SelectionOptions selection;
  OutputOptions output;
  DiffOptions diffing;
  Strings folders;
  diffing.add(parser);
  parser.list("--rules", "DIR", folders, false, "Your own metrics and rules");
  selection.add_names(parser);
  output.add(parser, diff_formats);
  auto [paths, rest] = parser.parse(arguments);
  append(paths, rest);
  if (paths.size() != 2 && (paths.size() != 1 || diffing.pair_texts.empty()))
    throw InputError("diff takes two captures, BEFORE and AFTER");
  output.check(parser, files_of(paths, folders));
  const auto pairs = diffing.pairs();

  Catalog catalog = load_catalog(folders);
  const Capture old_capture = load_captures({paths.front()}, selection);
  const Capture new_capture = load_captures({paths.back()}, selection);
  // Both first: either may add metrics to the catalog.
  const Contents old_contents = contents_for(catalog, {}, old_capture);
  const Contents new_contents = contents_for(catalog, {}, new_capture);
  const Report before(catalog, old_capture, old_contents);
  const Report after(catalog, new_capture, new_contents);
  RunComparison comparison(before, after, pairs);
  comparison.before_name = name_of(paths.front(), old_capture);
  comparison.after_name = name_of(paths.back(), new_capture);
  output.write(render_comparison(comparison, output.format, output.style()));
  if (comparison.changes.empty())
    throw MeasureError("the captures have no kernel in common; name two with --pair OLD=NEW");
  const auto timed = [](const KernelChange& change) { return change.before_ns && change.after_ns; };
  return std::all_of(comparison.changes.begin(), comparison.changes.end(), timed) ? ExitCode::done
                                                                                  : ExitCode::unmeasured;
}

}  // namespace warpgauge
