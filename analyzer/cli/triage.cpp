#include "run/triage.hpp"

#include <unistd.h>

#include "cli/commands.hpp"
#include "cli/measure.hpp"
#include "view/html/html.hpp"
#include "view/json/digest.hpp"
#include "view/json/json.hpp"
#include "view/text/csv.hpp"

namespace warpgauge {

void RankingOptions::add(OptionParser& parser) {
  parser.choice("--by", rank_by_names, by, "What a row is (default: kernel); ranges are NVTX's");
  parser.count("--top", top, 1, concat("Rows of the text, before the rest is summed (default: ", top, ')'));
}

std::string RankingOptions::render(const Report& report, const std::string& format, Style style) const {
  if (format == "digest") return render_digest(report);
  const auto grouping = std::find(rank_by_names.begin(), rank_by_names.end(), by) - rank_by_names.begin();
  const Ranking ranking(report, static_cast<RankBy>(grouping));
  if (format == "json") return render_ranking_json(ranking);
  if (format == "csv") return render_ranking_csv(ranking);
  if (format == "html") return render_ranking_html(ranking);
  return render_ranking_text(ranking, top, style);
}

ExitCode run_triage(const Strings& arguments) {
  OptionParser parser("triage [OPTIONS] (CAPTURE... | -- PROGRAM [ARGS])",
                      "Ranks kernels, copies and gaps by the time that can be won back. The program runs twice: "
                      "undisturbed for its times, and then for counters.");
  MeasureOptions options;
  OutputOptions output;
  Strings rule_folders;
  RankingOptions ranking;
  options.selection.add_for_trace(parser);
  parser.group("Measuring");
  options.add_limits(parser);
  options.add_saving(parser);
  parser.list("--rules", "DIR", rule_folders, false, "Your own metrics and rules");
  output.add(parser, ranking_formats);
  ranking.add(parser);
  const auto [captures, command] = parse_captures_or_program(parser, arguments);
  std::vector<Path> files = files_of(command.empty() ? captures : Strings{command[0]}, rule_folders);
  options.check(parser, !command.empty(), files);
  files.emplace_back(options.output);
  output.check(parser, files);
  if (output.format != "text") parser.warn_of({"--top"}, "with --format " + output.format);

  Catalog catalog = load_catalog(rule_folders);
  Contents contents{.all_rules = true, .in_rounds = true};
  const Capture capture = command.empty() ? load_traced(captures, options.selection)
                                          : triage(catalog, contents, options.settings(), command,
                                                   {.output = output.takes_stdout() ? STDERR_FILENO : -1});
  if (capture.traces.empty() && command.empty()) contents = contents_for(catalog, {}, capture);

  const ExitCode saved = attempt([&] { options.save(capture); });
  const Report report(catalog, capture, contents);
  const ExitCode written = attempt([&] { output.write(ranking.render(report, output.format, output.style())); });
  say_problems(report);
  return std::max({saved, written, report.exit_code()});
}

}  // namespace warpgauge
