#include "view/text/markdown.hpp"

#include "analysis/kernel/identity.hpp"
#include "analysis/metrics/units.hpp"
#include "view/diff.hpp"
#include "view/text/markdown_parts.hpp"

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
    launches.push_back({concat(launch.id), name, format_shape(*launch.launch) + variant_label(launch), text("duration"),
                        skipped ? "skipped" : launch.verdict, text("compute"), text("memory"), text("headroom")});
    for (const Finding& finding : launch.findings) {
      findings.push_back({name, severity_names[static_cast<std::size_t>(finding.severity)], finding.rule->id,
                          finding.location
                              ? place_text(finding.location->file.substr(finding.location->file.rfind('/') + 1),
                                           finding.location->line)
                              : "",
                          concat(finding.message, ' ', finding.excuse.empty() ? finding.advice : finding.excuse)});
    }
    for (const MetricId id : report.contents.metrics)
      asked.push_back({name, report.catalog.metrics[id].name, launch.metrics->text(id)});
    if (!launch.launch->problems.empty()) notes.push_back(concat(name, ": ", launch.launch->problem()));
    for (const auto& note : launch.notes) notes.push_back(concat(name, ": ", note));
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
    for (const auto& part : change.account)
      reasons.push_back(concat(part.cause, ' ', change_text(part.before, part.after, "ns")));
    for (const auto& metric : change.metrics)
      reasons.push_back(
          concat(metric.metric->title, ' ', change_text(metric.before, metric.after, metric.metric->unit)));
    Strings findings;
    for (const Finding* finding : change.fixed) findings.push_back("fixed " + finding->rule->id);
    for (const Finding* finding : change.introduced) findings.push_back("introduced " + finding->rule->id);
    rows.push_back({pair_name(change), change_text(change.before_ns, change.after_ns, "ns"), change.summary,
                    join(reasons, "; "), join(findings, "; ")});
  }
  return concat("### warpgauge diff\n",
                bullets({"Before: " + comparison.before_name, "After: " + comparison.after_name}),
                table({"Kernel", "Duration", "Change", "Because", "Findings"}, rows),
                bullets(names_of(comparison.only_before), "Only before: "),
                bullets(names_of(comparison.only_after), "Only after: "));
}

}  // namespace warpgauge
