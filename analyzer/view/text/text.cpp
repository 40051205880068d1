#include "view/text/text.hpp"

#include <fmt/core.h>

#include <cmath>

#include "analysis/kernel/identity.hpp"
#include "analysis/metrics/units.hpp"
#include "view/account.hpp"
#include "view/experiments.hpp"
#include "view/launch.hpp"
#include "view/overview.hpp"
#include "view/roles.hpp"
#include "view/text/accesses.hpp"
#include "view/text/parts.hpp"
#include "view/wording.hpp"

namespace warpgauge {
namespace {

// Up to this many launches, their findings fit on the first screen without a table above them.
constexpr std::size_t most_without_table = 2;

void print_launch_summary(Terminal& terminal, const Report& report, const LaunchReport& launch) {
  const Launch& raw = *launch.launch;
  const bool skipped = raw.status == Status::skipped;
  const bool timed = !skipped && launch.metrics->value(report.role("duration")).present();
  terminal.line();
  terminal.paragraph(
      0, {title_of(launch) + (timed ? "  " + launch.metrics->text(report.role("duration")) : ""), Tone::bold});
  if (!launch.time_account.empty()) terminal.paragraph(2, AccountView(report, launch).sentence());
  terminal.paragraph(2, {join(conditions_of(report, launch), ", ") + caveat_on_repeats(launch), Tone::dim});
  if (raw.status != Status::measured)
    terminal.paragraph(2, raw.problem(), {skipped ? "skipped: " : "incomplete: ", Tone::error});
  if (!launch.summary.empty() && !raw.counters.numbers.empty())
    terminal.paragraph(2, launch.summary, {launch.verdict + ": ", Tone::bold});
  for (const Finding& finding : launch.findings) print_finding(terminal, finding);
  if (launch.findings.empty() && launch.undecided.empty() && !skipped && report.contents.wants_verdict()) {
    terminal.paragraph(2, {"No findings.", Tone::good});
  }
  if (!launch.floor_notes.empty()) terminal.paragraph(2, join(launch.floor_notes, " "), {"floor: ", Tone::accent});
  if (!launch.undecided.empty() && raw.status == Status::measured)
    terminal.paragraph(2, undecided_text(launch), {"not evaluated: ", Tone::warning});
  for (const auto& note : notes_of(report, launch)) terminal.paragraph(2, note, {"note: ", Tone::accent});

  std::vector<Terminal::Row> rows;
  for (const MetricId id : skipped ? MetricIds() : report.contents.metrics) {
    const Value& value = launch.metrics->value(id);
    rows.push_back({report.catalog.metrics[id].name, launch.metrics->text(id), {std::string(value.reason), Tone::dim}});
  }
  terminal.table(2, "lrL", rows);
}

void print_overview(Terminal& terminal, const Report& report) {
  std::vector<Terminal::Row> rows{
      Terminal::header({"#", "kernel", "duration", "over floor", "verdict", "compute", "memory", "warnings"})};
  for (const LaunchReport& launch : report.launches) {
    if (launch.launch->status == Status::skipped) {
      rows.push_back({std::to_string(launch.id), launch.name->brief, "", "", {"skipped", Tone::error}});
      continue;
    }
    const auto text = [&](const char* role) { return launch.metrics->text(report.role(role)); };
    rows.push_back({std::to_string(launch.id),
                    launch.name->brief,
                    text("duration"),
                    text("recoverable"),
                    launch.verdict,
                    text("compute"),
                    text("memory"),
                    {join(warning_rules(launch), ", "), Tone::warning}});
  }
  constexpr std::size_t room_for_throughputs = 110;
  for (auto& row : rows) {
    if (terminal.width() < room_for_throughputs && row.size() > 6) row[5].text = row[6].text = "";
  }
  terminal.line();
  terminal.table(0, "rLrrlrrL", rows);
}

void print_kernel_spread(Terminal& terminal, const std::vector<KernelSummary>& kernels) {
  std::vector<Terminal::Row> rows{
      Terminal::header({"kernel", "launches", "ranks", "shortest", "median", "longest", "spread", "slowest"})};
  for (const KernelSummary& kernel : kernels) {
    rows.push_back({kernel.launches.front()->name->brief + code_label(*kernel.launches.front()),
                    std::to_string(kernel.launches.size()), std::to_string(kernel.ranks), time_text(kernel.shortest),
                    time_text(kernel.typical), time_text(kernel.longest), spread_text(kernel), slowest_text(kernel)});
  }
  terminal.line();
  terminal.table(0, "Lrrrrrrl", rows);
}

void print_raw(Terminal& terminal, const Report& report, const LaunchReport& launch) {
  std::map<std::string, Terminal::Row> by_name;
  const Values& counters = launch.launch->counters;
  for (std::size_t i = 0; i < counters.numbers.size(); ++i) {
    const std::string& name = (*counters.names)[i];
    const auto id = report.catalog.find_metric(name);
    by_name[name] = {name, id ? report.catalog.metrics[*id].unit : "",
                     std::isfinite(counters.numbers[i]) ? number_text(counters.numbers[i]) : "n/a"};
  }
  for (const MetricId id : report.listed) {
    const Metric& metric = report.catalog.metrics[id];
    const Value& value = launch.metrics->value(id);
    by_name[metric.name] = {metric.name, metric.unit, value.present() ? number_text(value.number) : "n/a"};
  }
  std::vector<Terminal::Row> rows;
  rows.reserve(by_name.size());
  for (auto& entry : by_name) rows.push_back(std::move(entry.second));
  terminal.table(2, "llr", rows);
}

void print_experiments(Terminal& terminal, const Report& report, const LaunchReport& launch) {
  if (launch.experiments.empty()) return;
  std::vector<Terminal::Row> rows;
  for (const auto& [result, title, duration, outcome] : experiment_rows(launch))
    rows.push_back({(result->raw->is_one_line ? "  " : "") + title,
                    duration,
                    {outcome, result->gain() > 0 ? Tone::plain : Tone::dim}});
  terminal.line();
  terminal.paragraph(2, {"Experiments", Tone::bold});
  terminal.table(4, "lrL", rows);
  if (const std::string overlap = overlap_text(report, launch); !overlap.empty()) terminal.paragraph(4, overlap);
}

void print_roles(Terminal& terminal, const Report& report, const LaunchReport& launch) {
  const RolesView view(report, launch);
  if (view.roles.empty()) return;
  terminal.line();
  terminal.paragraph(2, {"Warp roles", Tone::bold});
  for (const RolesView::Role& role : view.roles) {
    terminal.paragraph(4, role.title);
    std::vector<Terminal::Row> rows;
    rows.reserve(role.parts.size());
    for (const RolesView::Part& part : role.parts) rows.push_back({part.amount, part.name, {part.place, Tone::accent}});
    terminal.table(6, "rlL", rows);
    if (!role.phases.empty()) terminal.paragraph(6, role.phases);
  }
  terminal.paragraph(4, {view.remark, Tone::dim});
}

void print_details(Terminal& terminal, const Report& report, const LaunchReport& launch, const TextOptions& options) {
  const bool listing = options.page == Page::source || !options.source_views.empty();
  if (launch.launch->status == Status::skipped ||
      (options.page == Page::details && report.contents.sections.empty() && !listing))
    return;
  terminal.heading(title_of(launch));
  if (options.page == Page::raw) print_raw(terminal, report, launch);
  if (options.page == Page::details) {
    print_experiments(terminal, report, launch);
    print_addresses(terminal, launch);
    print_roles(terminal, report, launch);
    print_sections(terminal, report, launch, options.base_units);
  }
  if (listing && launch.source)
    print_listing(terminal, *launch.source,
                  options.source_views.empty() ? Strings{"cuda", "sass"} : options.source_views);
  if (listing && !launch.source) {
    terminal.paragraph(2, launch.launch->is_closed()
                              ? "The code of NVIDIA's closed libraries is not read."
                              : "No code was recorded for this launch; profile with --set full.");
  }
}

}  // namespace

std::string render_text(const Report& report, const TextOptions& options, Style style) {
  constexpr std::size_t most_ranked = 10;
  Terminal terminal(style);
  print_run(terminal, report, report.launches.empty() ? "" : counted(report.launches.size(), "launch"));
  const bool ranks = !options.per_kernel && opens_on_ranking(report);
  if (ranks) print_ranking(terminal, Ranking(report), most_ranked);

  const auto kernels = report.kernels();
  const bool several_ranks =
      std::any_of(kernels.begin(), kernels.end(), [](const KernelSummary& kernel) { return kernel.ranks > 1; });
  if (options.per_kernel || several_ranks) print_kernel_spread(terminal, kernels);
  const auto shown = reported_launches(report, kernels, options.per_kernel);
  if (!options.per_kernel && shown.size() > most_without_table && report.contents.wants_verdict()) {
    print_overview(terminal, report);
    if (const std::string gains = ranks ? "" : largest_gains_text(report); !gains.empty())
      terminal.paragraph(0, gains, {"Fix first: ", Tone::bold});
  }
  for (const LaunchReport* launch : shown) print_launch_summary(terminal, report, *launch);
  for (const LaunchReport* launch : shown) {
    if (options.page != Page::summary) print_details(terminal, report, *launch, options);
  }
  return terminal.take();
}

}  // namespace warpgauge
