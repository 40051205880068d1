#include "gate/regressions.hpp"

#include <fmt/core.h>

#include "analysis/metrics/units.hpp"

namespace warpgauge {
namespace {

Regression rose(const std::string& name, double from, double to, const std::string& unit) {
  const std::string share = from > 0 ? fmt::format(" (+{})", format_quantity(to / from - 1, "share")) : "";
  return {{"regression", GateItem::State::fails, Severity::error,
           fmt::format("{} rose from {} to {}{}.", name, format_quantity(from, unit), format_quantity(to, unit), share),
           "If that is intended, accept it with --update-baseline."}};
}

Regression unjudged(const char* what, const std::string& why, const char* remedy) {
  return {{"regression", GateItem::State::unmeasured, Severity::error,
           fmt::format("{} could not be compared: {}.", what, why), remedy}};
}

constexpr const char* own_baseline = "Keep a baseline for each kind of GPU and each way of measuring.";

std::vector<Regression> of_counts(const Report& report, double tolerance, const LaunchReport& launch,
                                  const Baseline::Kernel& before, const Baseline::Kernel& now) {
  // Instructions are never counted in a closed library's kernel, so ignore any counts in its entry.
  if (before.counts.empty() || (now.counts.empty() && launch.launch->is_closed())) return {};
  if (before.chip != now.chip)
    return {unjudged("Its counts", fmt::format("the baseline is of another chip ({})", before.chip), own_baseline)};
  if (before.without_counters != now.without_counters)
    return {unjudged("Its counts", "only one of the two runs read counters", own_baseline)};
  const Value& repeatable = launch.metrics->value(report.role("repeatable"));
  if (!repeatable.present()) return {unjudged("Its counts", std::string(repeatable.reason), "")};
  if (now.counts.empty())
    return {unjudged("Its counts", "they now vary from run to run",
                     "If it is meant to poll, accept that with --update-baseline.")};
  std::vector<Regression> found;
  for (const auto& [name, from] : before.counts) {
    const auto& gated = report.catalog.gated_counts;
    const auto id = report.catalog.find_metric(name);
    const auto count = std::find_if(gated.begin(), gated.end(), [id](const Count& c) { return c.metric == id; });
    if (count == gated.end() || !now.counts.contains(name)) {
      found.push_back(unjudged("Its counts", name + " was not measured", ""));
    } else if (now.counts.at(name) > from * (1 + tolerance)) {
      const Metric& metric = report.catalog.metrics[count->metric];
      found.push_back(rose(metric.title, from, now.counts.at(name), metric.unit));
      if (launch.source) found.back().place = launch.source->locate(count->location);
    }
  }
  return found;
}

std::optional<Regression> of_time(double tolerance, const Timing& before, const std::optional<Timing>& now) {
  if (!now) return unjudged("Its time", "it was not measured", "");
  if (const std::string why = before.incomparable_with(*now); !why.empty())
    return unjudged("Its time", why, own_baseline);
  const Timing::Change change = before.change_to(*now, tolerance);
  if (change == Timing::Change::slower) return rose("Duration", before.nanoseconds, now->nanoseconds, "ns");
  if (change == Timing::Change::more_cycles) {
    const double clocks = before.clock_hz.value_or(1) / now->clock_hz.value_or(1);
    return unjudged("Its time",
                    fmt::format("it takes {} more cycles, but the baseline's clock reads {} lower, as it does when the "
                                "GPU is time-sliced with other processes",
                                format_quantity(now->nanoseconds / before.nanoseconds / clocks - 1, "share"),
                                format_quantity(1 - clocks, "share")),
                    "Write the baseline, and check, on a GPU that nothing else uses.");
  }
  if (change != Timing::Change::scattered) return std::nullopt;
  return unjudged(
      "Its time",
      fmt::format("{} against {} before, but its repeats vary by {}", format_quantity(now->nanoseconds, "ns"),
                  format_quantity(before.nanoseconds, "ns"), format_quantity(now->spread.value_or(0), "share")),
      "Run it on a GPU that nothing else uses.");
}

}  // namespace

std::vector<Regression> regressions_of(const Report& report, const GateConfig& config, const LaunchReport& launch,
                                       const Baseline::Kernel& before, const Baseline::Kernel& now) {
  std::vector<Regression> found = of_counts(report, config.count_tolerance, launch, before, now);
  if (auto slower = before.timing ? of_time(config.time_tolerance, *before.timing, now.timing) : std::nullopt)
    found.push_back(std::move(*slower));
  return found;
}

}  // namespace warpgauge
