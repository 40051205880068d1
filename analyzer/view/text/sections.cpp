#include "view/sections.hpp"

#include <cmath>

#include "analysis/metrics/units.hpp"
#include "view/text/parts.hpp"
#include "view/text/plot.hpp"

namespace warpgauge {
namespace {

void print_roofline(Terminal& terminal, const Report& report, const LaunchReport& launch) {
  if (!launch.roofline_note.empty()) terminal.paragraph(4, launch.roofline_note);
  if (launch.roofline.empty()) return;
  constexpr std::size_t height = 9;
  Plot::Axis x{0.1, 1000, true, "FLOP per byte of DRAM traffic"};
  Plot::Axis y{1e300, 0, true, "FLOP/s"};
  for (const RooflinePoint& point : launch.roofline) {
    x.low = std::max(1e-3, std::min(x.low, point.dram_intensity.value_or(1) / 2));
    x.high = std::min(1e5, std::max({x.high, point.ridge * 4, point.dram_intensity.value_or(1) * 2}));
    y.low = std::min({y.low, point.rate / 2, x.low * launch.dram_roof});
    y.high = std::max(y.high, std::max(point.roof, point.rate) * 1.5);
  }
  Plot plot(x, y, terminal.width(), height);
  std::vector<Terminal::Row> rows{
      Terminal::header({"", "precision", "achieved", "roof", "FLOP/byte", "ridge", "of its limit"})};
  for (const RooflinePoint& point : launch.roofline) {
    const std::string symbol(1, static_cast<char>('A' + (rows.size() - 1) % 26));
    plot.curve([&](double intensity) { return std::min(point.roof, intensity * launch.dram_roof); });
    plot.mark(point.dram_intensity.value_or(x.high), point.rate, symbol);
    Terminal::Row& row = rows.emplace_back(Terminal::Row{{symbol, Tone::warning}, point.title});
    for (const std::string& figure : roofline_figures(point)) row.emplace_back(figure);
  }
  plot.print(terminal, 2);
  terminal.table(4, "lLrrrrr", rows);
  terminal.paragraph(4, {concat("Roofs are at the measured ", launch.metrics->text(report.role("clock")),
                                "; DRAM can move ", format_quantity(launch.dram_roof, "byte/s"), "."),
                         Tone::dim});
}

// How many of a sorted group's last rows to leave out: those that would read 0.0%, or come after the first eight.
std::size_t rows_to_fold(const Report& report, Evaluator& metrics, const Section::Group& group, const MetricIds& ids) {
  constexpr std::size_t most_rows = 8;
  constexpr double least_share = 0.0005;
  if (!group.sorted || !std::all_of(ids.begin(), ids.end(), [&](MetricId id) { return metrics.value(id).present(); }))
    return 0;
  const auto is_visible = [&](MetricId id) {
    return metrics.value(id).number > least_share * full_scale(report.catalog.metrics[id]).value_or(0);
  };
  const auto visible = static_cast<std::size_t>(std::count_if(ids.begin(), ids.end(), is_visible));
  const std::size_t rest = ids.size() - std::min(ids.size(), std::clamp<std::size_t>(visible, 1, most_rows));
  return rest > 1 ? rest : 0;
}

std::vector<Terminal::Row> metric_rows(const Report& report, const LaunchReport& launch, const Section::Group& group,
                                       std::size_t width, bool base_units) {
  Evaluator& metrics = *launch.metrics;
  MetricIds ids = shown_metrics(group, launch);
  const std::size_t folded = base_units ? 0 : rows_to_fold(report, metrics, group, ids);
  ids.resize(ids.size() - folded);
  double largest = 0;
  for (const MetricId id : ids) largest = std::max(largest, metrics.value(id).number);
  std::vector<Terminal::Row> rows;
  for (const MetricId id : ids) {
    const Metric& metric = report.catalog.metrics[id];
    const Value& value = metrics.value(id);
    const double full = full_scale(metric).value_or(largest);
    const bool unscaled = base_units && value.present() && metric.scale() == Scale::other;
    rows.push_back({metric.title,
                    unscaled ? std::string(trim(concat(value.number, ' ', metric.unit))) : metrics.text(id),
                    {group.show == Section::Show::bars && value.present()
                         ? bar(value.number / full, std::min<std::size_t>(30, width / 4))
                         : "",
                     Tone::accent},
                    {value.present() ? metrics.label(id) : std::string(value.reason), Tone::dim}});
  }
  if (folded > 0) rows.push_back({{concat(folded, " smaller"), Tone::dim}, "", {"--page raw lists them", Tone::dim}});
  return rows;
}

}  // namespace

void print_sections(Terminal& terminal, const Report& report, const LaunchReport& launch, bool base_units) {
  for (const Section* section : report.contents.sections) {
    bool titled = false;
    const auto start = [&] {
      if (std::exchange(titled, true)) return;
      terminal.line();
      terminal.table(2, "LL", {{{section->title, Tone::bold}, {section->id, Tone::dim}}});
    };
    for (const Section::Group& group : section->groups) {
      if (group.show == Section::Show::roofline) {
        if (launch.launch->counters.numbers.empty()) continue;
        start();
        print_roofline(terminal, report, launch);
        continue;
      }
      const auto rows = metric_rows(report, launch, group, terminal.width(), base_units);
      if (rows.empty()) continue;
      start();
      if (!group.title.empty()) terminal.paragraph(4, {group.title, Tone::dim});
      terminal.table(group.title.empty() ? 4 : 6, "LrlL", rows);
      if (group.show == Section::Show::hot_lines && launch.source)
        print_hot_spots(terminal, *launch.source, *launch.launch);
    }
    for (const auto& remark : launch.metrics->remarks(section->remarks)) terminal.paragraph(4, remark);
  }
}

}  // namespace warpgauge
