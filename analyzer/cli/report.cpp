#include "base/parallel.hpp"
#include "capture/capture_file.hpp"
#include "cli/commands.hpp"
#include "cli/measure.hpp"
#include "run/capture_filter.hpp"
#include "view/html/html.hpp"
#include "view/json/digest.hpp"
#include "view/json/json.hpp"
#include "view/text/csv.hpp"
#include "view/text/markdown.hpp"

namespace warpgauge {

namespace {

Capture load_together(const Strings& paths, bool for_their_traces = false) {
  if (paths.empty()) throw InputError("name a capture; 'warpgauge -o FILE PROGRAM' saves one");
  Capture capture;
  std::vector<Capture> loaded(paths.size());
  for_each_in_parallel(paths.size(), [&](std::size_t i) { loaded[i] = load_capture(paths[i]); });
  const auto is_traced = [](const Capture& one) { return !one.traces.empty(); };
  const auto traced = std::find_if(loaded.begin(), loaded.end(), is_traced);
  const auto untraced = std::find_if_not(loaded.begin(), loaded.end(), is_traced);
  if (for_their_traces && traced != loaded.end() && untraced != loaded.end()) {
    const auto name = [&](auto one) { return paths[static_cast<std::size_t>(one - loaded.begin())]; };
    throw InputError(concat("'", name(traced), "' holds a timeline and '", name(untraced),
                            "' does not, so their times cannot be shown together; give them one at a time"));
  }
  for (Capture& one : loaded) capture.append(std::move(one));
  return capture;
}

void choose_launches(Capture& capture, const Selection& wanted) {
  if (capture.launches.empty() && capture.problems.empty()) {
    capture.problems.push_back(
        {ProblemCode::no_match, "The capture holds no launch.",
         capture.traces.empty() ? "" : "It holds a timeline, which 'warpgauge timeline' shows."});
  }
  keep_selected(capture, wanted);
  choose_in_traces(capture, wanted);
}

}  // namespace

Capture load_captures(const Strings& paths, const SelectionOptions& selection) {
  const Selection wanted = selection.selection();
  Capture capture = load_together(paths);
  choose_launches(capture, wanted);
  return capture;
}

Capture load_traced(const Strings& paths, const SelectionOptions& selection) {
  const Selection wanted = selection.selection();
  Capture capture = load_together(paths, true);
  if (capture.traces.empty()) {
    choose_launches(capture, wanted);
  } else {
    choose_in_traces(capture, wanted);
    explain_empty_traces(capture);
  }
  return capture;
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

Contents contents_for(Catalog& catalog, const ContentOptions& options, const Capture& capture) {
  if (!options.empty()) return Contents::choose(catalog, options.set, options.sections, options.metrics);
  Contents contents;
  for (const Section& section : catalog.sections) {
    const bool is_new_and_own = !section.built_in && !capture.sections.empty();
    if (contains(capture.sections, section.id) || is_new_and_own) contents.sections.push_back(&section);
  }
  for (const auto& name : capture.requested_metrics) {
    try {
      contents.metrics.push_back(catalog.metric_id(name));
    } catch (const std::invalid_argument&) {
      say(concat("the capture was made for '", printable(name), "', which is not defined here; give its --rules"));
    }
  }
  // A capture of `check` has no sections, and holds what the rules need.
  contents.all_rules = capture.sections.empty() && capture.requested_metrics.empty();
  return contents;
}

std::string render_report(const Report& report, const OutputOptions& output, Style style) {
  if (output.format == "digest") return render_digest(report);
  if (output.format == "json") return render_json(report);
  if (output.format == "markdown") return render_markdown(report);
  if (output.format == "csv") return render_csv(report, output.page == "raw");
  if (output.format == "html") return render_html(report);
  return render_text(report, output.text_options(), style);
}

ExitCode run_report(const Strings& arguments) {
  OptionParser parser("report [OPTIONS] CAPTURE...",
                      "Reports saved captures with today's definitions. It needs no GPU, driver or CUPTI.");
  SelectionOptions selection;
  ContentOptions content;
  OutputOptions output;
  selection.add_names(parser);
  parser.count("-s,--launch-skip", selection.chosen.skip, 0, "Pass over this many matching launches");
  parser.count("-c,--launch-count", selection.chosen.count, 1, "Report this many");
  selection.add_places(parser);
  content.add(parser);
  output.add(parser, report_formats);
  output.add_pages(parser);
  auto [paths, rest] = parser.parse(arguments);
  append(paths, rest);
  output.check(parser, files_of(paths, content.rule_folders));

  Catalog catalog = load_catalog(content.rule_folders);
  const Capture capture = load_captures(paths, selection);
  const Report report(catalog, capture, contents_for(catalog, content, capture));
  output.write(render_report(report, output, output.style()));
  say_problems(report);
  return report.exit_code();
}

}  // namespace warpgauge
