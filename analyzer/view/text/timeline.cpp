#include "view/program/timeline.hpp"

#include "analysis/metrics/units.hpp"
#include "view/commands.hpp"
#include "view/text/parts.hpp"
#include "view/text/text.hpp"
#include "view/wording.hpp"

namespace warpgauge {
namespace {

std::size_t chart_width(const Terminal& terminal) {
  constexpr std::size_t room_for_titles = 28;
  constexpr std::size_t widest = 100;
  return std::min(terminal.width() - room_for_titles, widest);
}

Terminal::Row chart_row(const std::string& title, const Lanes::Shares& shares, const std::optional<double>& mean) {
  return {title, {columns_of(shares), Tone::accent}, mean ? format_quantity(*mean, "share") : "n/a"};
}

void add_tracks(std::vector<Terminal::Row>& rows, const Lanes& lanes, const SampledSeries* only, std::uint64_t from,
                std::uint64_t to, std::size_t width) {
  for (const Lanes::Track& track : lanes.tracks) {
    if (!is_charted(track) || (only != nullptr && track.series != only)) continue;
    rows.push_back(
        chart_row(track.title, Lanes::means(track, from, to, width), Lanes::means(track, from, to, 1).front()));
  }
}

void print_charts(Terminal& terminal, const Lanes& lanes) {
  constexpr std::size_t most_lanes = 8;
  const std::size_t width = chart_width(terminal);
  std::vector<Terminal::Row> rows{
      Terminal::header({"", "0 to " + format_time(static_cast<double>(lanes.work_end - lanes.work_start)), "mean"})};
  std::size_t on_gpu = 0;
  for (const Lanes::Lane& lane : lanes.lanes) {
    if (lane.items.front().event->is_on_gpu() && on_gpu++ < most_lanes)
      rows.push_back(chart_row(lane.title, lanes.busy_shares(lane, width), lanes.busy_shares(lane, 1).front()));
  }
  if (on_gpu > most_lanes) rows.push_back({counted(on_gpu - most_lanes, "more stream")});
  add_tracks(rows, lanes, nullptr, lanes.work_start, lanes.work_end, width);
  terminal.line();
  terminal.table(0, "Llr", rows);
}

void print_kernels(Terminal& terminal, const Lanes& lanes) {
  constexpr std::size_t most_rows = 12;
  const ProgramReport& program = lanes.program;
  const MetricIds shown = charted_metrics(lanes);
  Strings titles{"total", "calls", "kernel"};
  for (const MetricId id : shown) titles.push_back(program.catalog.metrics[id].title);
  titles.emplace_back(shown.empty() ? "" : "sampled verdict");
  std::vector<Terminal::Row> rows{Terminal::header(titles)};
  bool any_shared = false;
  for (const Lanes::Subject& subject : std::span(lanes.subjects).first(std::min(most_rows, program.jobs.size()))) {
    const SampledFigures& figures = subject.figures;
    Terminal::Row& row = rows.emplace_back(
        Terminal::Row{format_time(subject.job->total), count_text(subject.job->launches.size()), subject.name});
    for (const MetricId id : shown)
      row.emplace_back(figures.values.contains(id) ? format_quantity(figures.values.at(id), "share") : "");
    if (shown.empty()) continue;
    row.push_back(figures.missing.empty() ? Terminal::Cell(figures.verdict + (figures.shared ? " *" : ""))
                                          : Terminal::Cell(figures.missing, Tone::dim));
    any_shared = any_shared || figures.shared;
  }
  if (program.jobs.size() > most_rows) rows.push_back({"", "", concat('[', program.jobs.size() - most_rows, " more]")});
  terminal.line();
  terminal.table(0, concat("rrL", std::string(shown.size(), 'r'), 'L'), rows);
  if (any_shared) terminal.paragraph(0, {shared_counters_caveat, Tone::dim}, {"* ", Tone::dim});
}

// One launch of the longest kernel gets a chart of its own, since the whole run's is too coarse to show its phases.
void print_longest(Terminal& terminal, const Lanes& lanes) {
  const Lanes::Subject& subject = lanes.subjects.front();
  terminal.line();
  terminal.paragraph(0, {subject.name + " takes the most time.", Tone::bold});
  if (subject.figures.example != nullptr) {
    const Work& work = *subject.figures.example;
    terminal.paragraph(2, subject.figures.summary, {subject.figures.verdict + " (sampled): ", Tone::bold});
    std::vector<Terminal::Row> rows{Terminal::header({"one launch", "0 to " + format_time(work.duration()), "mean"})};
    add_tracks(rows, lanes, series_of(lanes.program.series, work), work.start, work.event->end, chart_width(terminal));
    terminal.table(2, "Llr", rows);
  }
  terminal.line({"  ", {command_for(subject.job->first(), lanes.program.capture), Tone::accent}});
}

}  // namespace

std::string render_timeline_text(const Report& report, const Lanes& lanes, Style style) {
  const ProgramReport& program = lanes.program;
  if (program.devices.empty()) return "";
  Terminal terminal(style);
  std::size_t launches = 0;
  for (const Job& job : program.jobs) launches += job.launches.size();
  print_run(terminal, report, counted(launches, "launch"));
  for (const auto& headline : headlines_of(lanes)) terminal.paragraph(0, headline);
  for (const auto& note : notes_of(lanes)) terminal.paragraph(0, note, {"note: ", Tone::accent});
  print_charts(terminal, lanes);
  terminal.line();
  for (const ProgramFinding& finding : program.findings) print_program_finding(terminal, finding);
  if (program.findings.empty()) terminal.paragraph(2, {"No findings about the program.", Tone::good});
  if (!program.jobs.empty()) {
    print_kernels(terminal, lanes);
    print_longest(terminal, lanes);
  }
  return terminal.take();
}

}  // namespace warpgauge
