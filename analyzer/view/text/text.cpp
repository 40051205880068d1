#include "view/text/text.hpp"

#include <fmt/core.h>

#include <cmath>
#include <span>

#include "analysis/kernel/identity.hpp"
#include "analysis/metrics/units.hpp"
#include "view/ranking.hpp"

namespace warpgauge {
namespace {

// Up to this many launches, their findings fit on the first screen without a table above them.
constexpr std::size_t most_without_table = 2;
constexpr double smallest_part_shown = 0.005;

std::string title_of(const LaunchReport& launch) { return concat('[', launch.id, "] ", launch.name->brief); }

std::string conditions_of(const Report& report, const LaunchReport& launch) {
  const Launch& raw = *launch.launch;
  Evaluator& metrics = *launch.metrics;
  Strings parts{format_shape(raw) + variant_label(launch)};
  if (raw.status != Status::skipped) {
    const bool by_events = raw.counters.numbers.empty();
    if (metrics.value(report.role("spread")).present())
      parts.push_back("spread " + metrics.text(report.role("spread")));
    if (metrics.value(report.role("clock")).present()) parts.push_back(metrics.text(report.role("clock")));
    parts.emplace_back(raw.cache_control == "all" ? "L2 evicted" : "cache kept");
    parts.push_back(by_events ? "no counters: timed with events" : counted(raw.passes, "pass"));
    if (raw.replay_mode == "application") parts.emplace_back("application replay");
  }
  if (raw.graph_node) parts.emplace_back("graph node");
  if (!raw.rank.empty()) parts.push_back("rank " + raw.rank);
  if (report.capture.devices.size() > 1) parts.push_back(concat("device ", launch.device->ordinal));
  if (!raw.nvtx_ranges.empty()) parts.push_back("in " + join(raw.nvtx_ranges, "/"));
  if (raw.repeats > 0)
    parts.push_back(concat("launched ", counted(raw.repeats, "more time"), raw.traced_ns ? "" : " (not measured)"));
  if (raw.unlike_repeats > 0) parts.push_back(concat(raw.unlike_repeats, " of them with other arguments"));
  return join(parts, ", ");
}

std::string line_name(const std::string& file, std::uint32_t line) { return concat(file_name(file), ':', line); }

void print_answer(Terminal& terminal, const Report& report, const LaunchReport& launch) {
  const Launch& raw = *launch.launch;
  const bool skipped = raw.status == Status::skipped;
  const bool timed = !skipped && launch.metrics->value(report.role("duration")).present();
  terminal.line();
  terminal.paragraph(
      0, {title_of(launch) + (timed ? "  " + launch.metrics->text(report.role("duration")) : ""), Tone::bold});
  if (!launch.time_account.empty()) terminal.paragraph(2, time_account_text(report, launch));
  terminal.paragraph(2, {conditions_of(report, launch), Tone::dim});
  if (raw.status != Status::measured)
    terminal.paragraph(2, raw.problem(), {skipped ? "skipped: " : "incomplete: ", Tone::error});
  if (!launch.summary.empty() && !raw.counters.numbers.empty())
    terminal.paragraph(2, launch.summary, {launch.verdict + ": ", Tone::bold});
  for (const Finding& finding : launch.findings) print_finding(terminal, finding);
  if (launch.findings.empty() && launch.undecided.empty() && !skipped && report.contents.wants_verdict()) {
    terminal.paragraph(2, {"No findings.", Tone::good});
  }
  if (!launch.floor_notes.empty()) terminal.paragraph(2, join(launch.floor_notes, " "), {"floor: ", Tone::accent});
  if (!launch.undecided.empty() && raw.status == Status::measured) {
    Strings rules;
    for (const auto& [rule, reason, lacks] : launch.undecided) rules.push_back(concat(rule->id, " (", reason, ")"));
    terminal.paragraph(2, join(rules, ", "), {"not evaluated: ", Tone::warning});
  }
  for (const auto& note : launch.notes) terminal.paragraph(2, note, {"note: ", Tone::accent});

  std::vector<Terminal::Row> rows;
  for (const MetricId id : skipped ? MetricIds() : report.contents.metrics) {
    const Value& value = launch.metrics->value(id);
    rows.push_back({report.catalog.metrics[id].name, launch.metrics->text(id), {std::string(value.reason), Tone::dim}});
  }
  terminal.table(2, "lrL", rows);
}

// A large speed-up of a short kernel wins little, so they are ranked by time.
void print_largest_gains(Terminal& terminal, const Report& report) {
  constexpr std::size_t most_named = 3;
  constexpr double least_share = 0.05;
  std::vector<std::pair<double, const LaunchReport*>> gains;
  for (const LaunchReport& launch : report.launches) {
    if (launch.findings.empty() || launch.findings.front().severity == Severity::info) continue;
    if (const Value& gain = launch.metrics->value(report.role("recoverable")); gain.number > 0)
      gains.emplace_back(gain.number, &launch);
  }
  std::stable_sort(gains.begin(), gains.end(), [](const auto& a, const auto& b) { return a.first > b.first; });
  Strings named;
  for (const auto& [gain, launch] : std::span(gains).first(std::min(most_named, gains.size()))) {
    if (gain >= least_share * gains.front().first)
      named.push_back(concat(title_of(*launch), " (", format_quantity(gain, "ns"), " a launch)"));
  }
  if (!named.empty()) terminal.paragraph(0, join(named, ", ") + ".", {"Fix first: ", Tone::bold});
}

void print_overview(Terminal& terminal, const Report& report) {
  std::vector<Terminal::Row> rows{
      Terminal::header({"#", "kernel", "duration", "over floor", "verdict", "compute", "memory", "warnings"})};
  for (const LaunchReport& launch : report.launches) {
    if (launch.launch->status == Status::skipped) {
      rows.push_back({std::to_string(launch.id), launch.name->brief, "", "", {"skipped", Tone::error}});
      continue;
    }
    Strings warnings;
    for (const Finding& finding : launch.findings) {
      if (finding.severity > Severity::info) warnings.push_back(finding.rule->id);
    }
    const auto text = [&](const char* role) { return launch.metrics->text(report.role(role)); };
    rows.push_back({std::to_string(launch.id),
                    launch.name->brief,
                    text("duration"),
                    text("recoverable"),
                    launch.verdict,
                    text("compute"),
                    text("memory"),
                    {join(warnings, ", "), Tone::warning}});
  }
  constexpr std::size_t room_for_throughputs = 110;
  for (auto& row : rows) {
    if (terminal.width() < room_for_throughputs && row.size() > 6) row[5].text = row[6].text = "";
  }
  terminal.line();
  terminal.table(0, "rLrrlrrL", rows);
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

void print_details(Terminal& terminal, const Report& report, const LaunchReport& launch, const TextOptions& options) {
  const bool listing = options.page == Page::source || !options.source_views.empty();
  if (launch.launch->status == Status::skipped ||
      (options.page == Page::details && report.contents.sections.empty() && !listing))
    return;
  terminal.heading(title_of(launch));
  if (options.page == Page::raw) print_raw(terminal, report, launch);
  if (options.page == Page::details) print_sections(terminal, report, launch, options.base_units);
  if (listing && launch.source)
    print_listing(terminal, *launch.source,
                  options.source_views.empty() ? Strings{"cuda", "sass"} : options.source_views);
  if (listing && !launch.source)
    terminal.paragraph(2, "No code was recorded for this launch; profile with --set full.");
}

}  // namespace

std::string file_name(const std::string& path) { return path.substr(path.rfind('/') + 1); }

std::string time_account_text(const Report& report, const LaunchReport& launch) {
  const auto time = [](double ns) { return format_quantity(ns, "ns"); };
  const double duration = launch.metrics->value(report.role("duration")).number;
  Strings parts;
  for (const TimePart& part : std::span(launch.time_account).subspan(1)) {
    if (part.ns < smallest_part_shown * duration) continue;
    Strings lines;
    if (const auto& place = part.location; place && !place->file.empty()) {
      lines.push_back(line_name(place->file, place->line));
      for (const auto& peer : place->peers)
        lines.push_back(peer.file == place->file ? concat(peer.line) : line_name(peer.file, peer.line));
    }
    parts.push_back(concat(time(part.ns), ' ', part.cause, lines.empty() ? "" : concat(" (", join(lines, ", "), ")")));
  }
  if (parts.empty()) return concat(time(duration), ", which is its floor.");
  return fmt::format("{}, where about {} would do ({:.1f}x): {}.", time(duration), time(launch.time_account.front().ns),
                     launch.metrics->value(report.role("headroom")).number, join(parts, ", "));
}

void print_finding(Terminal& terminal, const Finding& finding) {
  const std::string gain =
      finding.estimated_speedup ? fmt::format(" (about {:.1f}x faster if fixed)", *finding.estimated_speedup) : "";
  terminal.paragraph(2,
                     {concat(finding.rule->title, gain, " [", finding.rule->id, "]"),
                      finding.severity > Severity::info ? Tone::bold : Tone::plain},
                     {severity_names[static_cast<std::size_t>(finding.severity)] + ": ", tone_of(finding.severity)});
  terminal.paragraph(4, concat(finding.message, finding.excuse.empty() ? "" : " ", finding.excuse));
  if (!finding.excuse.empty() && finding.claim == 0) return;
  if (const auto& place = finding.location) {
    std::vector<Terminal::Row> lines;
    if (!place->file.empty())
      lines.push_back({{line_name(place->file, place->line), Tone::accent}, std::string(trim(place->text))});
    for (const auto& peer : place->peers)
      lines.push_back({{line_name(peer.file, peer.line), Tone::accent}, std::string(trim(peer.text))});
    terminal.table(4, "lL", lines);
    terminal.table(4, "lL", {{{fmt::format("0x{:04x}", place->offset), Tone::dim}, {place->instruction, Tone::dim}}});
    if (!place->blame.empty()) terminal.paragraph(4, place->blame);
    if (place->file.empty() && !finding.in_library)
      terminal.paragraph(4, {"Compile with -lineinfo to see the source line.", Tone::dim});
  }
  if (!finding.advice.empty()) terminal.paragraph(4, finding.advice, {"Try: ", Tone::good});
}

void print_kernel_spread(Terminal& terminal, const std::vector<KernelSummary>& kernels) {
  std::vector<Terminal::Row> rows{
      Terminal::header({"kernel", "launches", "ranks", "shortest", "median", "longest", "spread", "slowest"})};
  for (const KernelSummary& kernel : kernels) {
    const auto time = [](const std::optional<double>& ns) { return ns ? format_quantity(*ns, "ns") : "n/a"; };
    const Launch* slowest = kernel.slowest != nullptr ? kernel.slowest->launch : nullptr;
    rows.push_back(
        {kernel.launches.front()->name->brief + code_label(*kernel.launches.front()),
         std::to_string(kernel.launches.size()), std::to_string(kernel.ranks), time(kernel.shortest),
         time(kernel.typical), time(kernel.longest),
         kernel.typical > 0 ? format_quantity((*kernel.longest - *kernel.shortest) / *kernel.typical, "share") : "n/a",
         slowest == nullptr ? ""
                            : (slowest->rank.empty() ? concat('#', kernel.slowest->id) : "rank " + slowest->rank)});
  }
  terminal.line();
  terminal.table(0, "Lrrrrrrl", rows);
}

void print_run(Terminal& terminal, const Report& report, const std::string& what) {
  Strings devices;
  for (const DeviceInfo& device : report.capture.devices)
    add_once(devices, concat(device.name, device.chip.empty() ? "" : " (" + device.chip + ")"));
  if (!what.empty())
    terminal.paragraph(0, concat(what, devices.empty() ? "" : " on ", join(devices, ", ")),
                       {"warpgauge: ", Tone::bold});
  for (const auto& note : report.notes) terminal.paragraph(0, note, {"note: ", Tone::accent});
}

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
  std::vector<const LaunchReport*> shown;
  for (const KernelSummary& kernel : kernels) {
    if (options.per_kernel) shown.push_back(kernel.slowest != nullptr ? kernel.slowest : kernel.launches.front());
  }
  for (const LaunchReport& launch : report.launches) {
    if (!options.per_kernel) shown.push_back(&launch);
  }
  if (!options.per_kernel && shown.size() > most_without_table && report.contents.wants_verdict()) {
    print_overview(terminal, report);
    if (!ranks) print_largest_gains(terminal, report);
  }
  for (const LaunchReport* launch : shown) print_answer(terminal, report, *launch);
  for (const LaunchReport* launch : shown) {
    if (options.page != Page::summary) print_details(terminal, report, *launch, options);
  }
  return terminal.take();
}

}  // namespace warpgauge
