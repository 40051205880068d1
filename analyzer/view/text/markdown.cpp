#include "view/text/markdown.hpp"

#include "view/diff.hpp"
#include "view/launch.hpp"
#include "view/text/markdown_parts.hpp"
#include "view/wording.hpp"

namespace warpgauge {
namespace {

using namespace markdown;

}  // namespace

std::string render_markdown(const Report& report) {
  std::vector<Strings> launches;
  std::vector<Strings> findings;
  std::vector<Strings> asked;
  Strings notes = texts_of(report.problems);
  append(notes, report.notes);
  for (const LaunchReport& launch : report.launches) {
    const std::string& name = launch.name->brief;
    const bool skipped = launch.launch->status == Status::skipped;
    const auto text = [&](const char* role) { return skipped ? "n/a" : launch.metrics->text(report.role(role)); };
    launches.push_back({concat(launch.id), name, shape_text(launch), text("duration"),
                        skipped ? "skipped" : launch.verdict, text("compute"), text("memory"), text("headroom")});
    for (const Finding& finding : launch.findings) {
      findings.push_back(
          {name, severity_name(finding.severity), finding.rule->id,
           finding.location ? place_text(file_name(finding.location->file), finding.location->line) : "",
           concat(finding.message, ' ', finding.info_reason.empty() ? finding.advice : finding.info_reason)});
    }
    for (const MetricId id : report.contents.metrics)
      asked.push_back({name, report.catalog.metrics[id].name, launch.metrics->text(id)});
    if (!launch.launch->problems.empty()) notes.push_back(concat(name, ": ", launch.launch->problem()));
    for (const auto& note : notes_of(report, launch)) notes.push_back(concat(name, ": ", note));
  }
  return concat("### warpgauge: ", counted(launches.size(), "launch"),
                report.capture.devices.empty() ? "" : " on " + escaped(report.capture.devices[0].name), '\n',
                table({"ID", "Kernel", "Shape", "Duration", "Verdict", "Compute", "Memory", "Headroom"}, launches),
                table({"Kernel", "Severity", "Rule", "Line", "Finding"}, findings),
                table({"Kernel", "Metric", "Value"}, asked), bullets(notes));
}

std::string render_diff_markdown(const RunComparison& comparison) {
  std::vector<Strings> rows;
  for (const KernelChange& change : comparison.changes) {
    Strings reasons;
    for (const ChangedFigure& figure : changed_figures(change))
      reasons.push_back(concat(figure.title, ' ', figure.before, " -> ", figure.after));
    Strings findings;
    for (const Finding* finding : change.fixed) findings.push_back("fixed " + finding->rule->id);
    for (const Finding* finding : change.introduced) findings.push_back("introduced " + finding->rule->id);
    rows.push_back({pair_name(change), concat(time_text(change.before_ns), " -> ", time_text(change.after_ns)),
                    change.summary, join(reasons, "; "), join(findings, "; ")});
  }
  return concat("### warpgauge diff\n",
                bullets({"Before: " + comparison.before_name, "After: " + comparison.after_name}),
                table({"Kernel", "Duration", "Change", "Because", "Findings"}, rows),
                bullets(launch_names(comparison.only_before), "Only before: "),
                bullets(launch_names(comparison.only_after), "Only after: "));
}

}  // namespace warpgauge
