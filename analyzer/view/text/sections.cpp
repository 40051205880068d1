#include <cmath>

#include "analysis/metrics/units.hpp"
#include "view/text/plot.hpp"
#include "view/text/text.hpp"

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
    rows.push_back({{symbol, Tone::warning},
                    point.title,
                    format_quantity(point.rate, "FLOP/s"),
                    format_quantity(point.roof, "FLOP/s"),
                    point.dram_intensity ? format_quantity(*point.dram_intensity, "") : "no DRAM",
                    format_quantity(point.ridge, ""),
                    format_quantity(point.share_of_limit, "share")});
  }
  plot.print(terminal, 2);
  terminal.table(4, "lLrrrrr", rows);
  terminal.paragraph(4, {concat("Roofs are at the measured ", launch.metrics->text(report.role("clock")),
                                "; DRAM can move ", format_quantity(launch.dram_roof, "byte/s"), "."),
                         Tone::dim});
}

// What does not exist here is left out. What should have been measured and was not is shown as missing.
MetricIds shown_metrics(const Section::Group& group, const LaunchReport& launch) {
  Evaluator& metrics = *launch.metrics;
  MetricIds ids = group.metrics;
  std::erase_if(ids, [&](MetricId id) {
    const Value& value = metrics.value(id);
    return value.absence == Absence::not_on_chip || (group.hide_zero && (value.is_false() || value.does_not_apply())) ||
           (!value.present() && launch.launch->counters.numbers.empty());
  });
  if (group.sorted)
    std::stable_sort(ids.begin(), ids.end(),
                     [&](MetricId a, MetricId b) { return metrics.value(a).number > metrics.value(b).number; });
  return ids;
}

std::vector<Terminal::Row> rows_of(const Report& report, const LaunchReport& launch, const Section::Group& group,
                                   std::size_t width, bool base_units) {
  Evaluator& metrics = *launch.metrics;
  const MetricIds ids = shown_metrics(group, launch);
  double largest = 0;
  for (const MetricId id : ids) largest = std::max(largest, metrics.value(id).number);
  std::vector<Terminal::Row> rows;
  for (const MetricId id : ids) {
    const Metric& metric = report.catalog.metrics[id];
    const Value& value = metrics.value(id);
    const double full = metric.scale() == Scale::other ? largest : (metric.scale() == Scale::share ? 1 : 100);
    const bool unscaled = base_units && value.present() && metric.scale() == Scale::other;
    rows.push_back({metric.title,
                    unscaled ? std::string(trim(concat(value.number, ' ', metric.unit))) : metrics.text(id),
                    {group.show == Section::Show::bars && value.present()
                         ? bar(value.number / full, std::min<std::size_t>(30, width / 4))
                         : "",
                     Tone::accent},
                    {value.present() ? metrics.label(id) : std::string(value.reason), Tone::dim}});
  }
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
      const auto rows = rows_of(report, launch, group, terminal.width(), base_units);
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
