#include "analysis/compare/comparison.hpp"

#include <fmt/core.h>

#include <cmath>

#include "analysis/kernel/identity.hpp"
#include "analysis/metrics/units.hpp"

namespace warpgauge {
namespace {

using Kernels = std::vector<KernelSummary>;

constexpr double least_time_change = 0.03;
constexpr double least_count_change = 0.02;
constexpr double least_share_change = 0.08;
constexpr std::size_t most_metrics = 5;

// Describes the change in clock frequency, as in "12% lower". Returns "" if the change is small or a clock is unknown.
std::string clock_change(const Timing& before, const Timing& after) {
  const double change = before.clock_hz && after.clock_hz ? *after.clock_hz / *before.clock_hz - 1 : 0;
  return std::abs(change) > least_time_change
             ? fmt::format("{:.0f}% {}", 100 * std::abs(change), change > 0 ? "higher" : "lower")
             : "";
}

// Shows the same durations as the two reports do. The steadier durations in `Timing` serve only to confirm a change, so
// that one disturbed pass does not count as one.
void compare_time(KernelChange& change, const Report& report, const std::optional<Timing>& before,
                  const std::optional<Timing>& after) {
  if (before) change.before_ns = change.before->metrics->value(report.role("duration")).number;
  if (after) change.after_ns = change.after->metrics->value(report.role("duration")).number;
  const std::string why = before && after ? before->incomparable_with(*after) : "one of them was not measured";
  if (!why.empty() || !before || !after) {
    change.summary = "times not compared: " + why;
    return;
  }
  const double ratio = *change.before_ns / *change.after_ns;
  const Timing::Change steady = before->change_to(*after, least_time_change);
  const std::string clocks = clock_change(*before, *after);
  if (steady == (ratio > 1 ? Timing::Change::faster : Timing::Change::slower)) {
    change.direction = ratio > 1 ? KernelChange::Direction::faster : KernelChange::Direction::slower;
    change.summary = fmt::format("{:.2f}x {}", std::max(ratio, 1 / ratio), ratio > 1 ? "faster" : "slower");
    if (!clocks.empty()) change.summary += ", at a clock " + clocks;
  } else if (!clocks.empty() && (steady == Timing::Change::more_cycles || before->clocks_are_far_apart(*after))) {
    change.summary =
        fmt::format("times not compared: the clock reads {}; another process may have used the GPU", clocks);
  } else {
    const double noise = before->tolerance(*after, least_time_change) / before->nanoseconds;
    change.direction = KernelChange::Direction::noise;
    change.summary =
        fmt::format("within noise ({})", format_quantity(std::max({noise, ratio - 1, 1 / ratio - 1}), "share"));
  }
}

void compare_accounts(KernelChange& change) {
  constexpr double least_part = 0.05;  // as a fraction of the change in duration
  if (change.direction > KernelChange::Direction::slower || change.before->time_account.empty() ||
      change.after->time_account.empty())
    return;
  std::map<std::string, KernelChange::Part> parts;
  for (const TimePart& part : change.before->time_account) parts[part.cause].before += part.ns;
  for (const TimePart& part : change.after->time_account) parts[part.cause].after += part.ns;
  const auto size = [](const KernelChange::Part& part) { return std::abs(part.after - part.before); };
  for (const auto& [cause, part] : parts) {
    if (size(part) >= least_part * std::abs(change.after_ns.value_or(0) - change.before_ns.value_or(0)))
      change.account.push_back({cause, part.before, part.after});
  }
  std::stable_sort(change.account.begin(), change.account.end(),
                   [&](const auto& a, const auto& b) { return size(a) > size(b); });
}

const LaunchReport* shown_launch(const Report& report, const KernelSummary& kernel) {
  const LaunchReport* typical = Timing::typical_launch(report, kernel);
  return typical != nullptr ? typical : kernel.launches.front();
}

// Picks the metrics that best explain the change. Counts rank above utilisations and other fractions, because counts
// are exact and point to a cause. Fractions are left out if the change in time is within noise.
void compare_metrics(KernelChange& change, const Report& report) {
  const auto repeats = [&report](const LaunchReport* launch) {
    return !launch->metrics->value(report.role("repeatable")).is_false();
  };
  const double least_count =
      repeats(change.before) && repeats(change.after) ? least_count_change : 10 * least_count_change;
  std::vector<std::pair<double, KernelChange::Metric>> ranked;
  for (const MetricId id : report.catalog.explaining) {
    const Metric& metric = report.catalog.metrics[id];
    const Value& before = change.before->metrics->value(id);
    const Value& after = change.after->metrics->value(id);
    const double difference = std::abs(after.number - before.number);
    if (!before.present() || !after.present() || difference == 0) continue;
    const bool is_share = metric.scale() == Scale::share;
    const double size = is_share ? difference : difference / std::max(std::abs(before.number), std::abs(after.number));
    if (is_share ? size > least_share_change && change.direction != KernelChange::Direction::noise
                 : size > least_count) {
      ranked.push_back({is_share ? size : size + least_share_change * 4, {&metric, before.number, after.number}});
    }
  }
  std::stable_sort(ranked.begin(), ranked.end(), [](const auto& a, const auto& b) { return a.first > b.first; });
  for (std::size_t i = 0; i < std::min(most_metrics, ranked.size()); ++i) change.metrics.push_back(ranked[i].second);
}

// The warnings of one launch that the other is known not to have.
std::vector<const Finding*> warnings_only_in(const LaunchReport& one, const LaunchReport& other) {
  std::vector<const Finding*> findings;
  for (const Finding& finding : one.findings) {
    const bool also = std::any_of(other.findings.begin(), other.findings.end(), [&](const Finding& f) {
      return f.rule == finding.rule && f.severity > Severity::info;
    });
    const bool decided =
        other.launch->status != Status::skipped && judge(*finding.rule, *other.metrics).outcome != Outcome::unknown;
    if (finding.severity > Severity::info && !also && decided) findings.push_back(&finding);
  }
  return findings;
}

// Splits a kernel's launches by their scalar arguments, so that a warm-up launch is compared with a warm-up launch and
// the real work with the real work.
Kernels by_argument_set(const KernelSummary& kernel) {
  Kernels sets;
  for (const LaunchReport* launch : kernel.launches) {
    sets.resize(std::max(sets.size(), launch->argument_set + 1));
    sets[launch->argument_set].launches.push_back(launch);
  }
  return sets;
}

const KernelSummary& the_one_named(const Kernels& kernels, const Pattern& pattern, const char* side) {
  std::vector<const KernelSummary*> exact;
  std::vector<const KernelSummary*> found;
  Strings names;
  for (const KernelSummary& kernel : kernels) {
    const LaunchReport& launch = *kernel.launches.front();
    names.push_back(concat(launch.name->brief, ' ', format_shape(*launch.launch), code_label(launch)));
    if (launch.name->brief == pattern.source() || names.back() == pattern.source()) exact.push_back(&kernel);
    if (pattern.found_in(launch.name->function) || pattern.found_in(names.back())) found.push_back(&kernel);
  }
  if (exact.size() == 1 || found.size() == 1) return *(exact.size() == 1 ? exact : found).front();
  throw InputError(concat("'", pattern.source(), "' matches ", counted(found.size(), "kernel"), " of ", side,
                          ", and must match one of: ", join(names, ", ").substr(0, 2000)));
}

}  // namespace

RunComparison::RunComparison(const Report& before_report, const Report& after_report,
                             const std::vector<std::pair<Pattern, Pattern>>& pairs)
    : before(before_report), after(after_report), is_paired(!pairs.empty()) {
  Kernels old_kernels = before.kernels();
  Kernels new_kernels = after.kernels();
  const auto compare = [this](const KernelSummary& from, const KernelSummary& to) {
    KernelChange& change = changes.emplace_back(KernelChange{shown_launch(before, from), shown_launch(after, to)});
    compare_time(change, after, Timing::of(before, from), Timing::of(after, to));
    compare_accounts(change);
    if (change.direction <= KernelChange::Direction::slower && change.before->source && change.after->source)
      change.lines = {*change.before->source, change.before_ns.value_or(0), *change.after->source,
                      change.after_ns.value_or(0)};
    compare_metrics(change, after);
    change.fixed = warnings_only_in(*change.before, *change.after);
    change.introduced = warnings_only_in(*change.after, *change.before);
  };
  const auto add = [&](const KernelSummary& from, const KernelSummary& to) {
    const Kernels old_sets = by_argument_set(from);
    const Kernels new_sets = by_argument_set(to);
    for (std::size_t i = 0; i < std::max(old_sets.size(), new_sets.size()); ++i) {
      if (i >= new_sets.size()) {
        only_before.push_back(old_sets[i].launches.front());
      } else if (i >= old_sets.size()) {
        only_after.push_back(new_sets[i].launches.front());
      } else {
        compare(old_sets[i], new_sets[i]);
      }
    }
  };
  for (const auto& [from, to] : pairs)
    add(the_one_named(old_kernels, from, "BEFORE"), the_one_named(new_kernels, to, "AFTER"));
  if (is_paired) return;

  // Pair the kernels by ever looser keys: first by full identity, then by name, in case the launch shape, the
  // parameters or the template arguments changed. If each run has only one kernel, pair the two whatever their names.
  const bool lone = old_kernels.size() == 1 && new_kernels.size() == 1;
  const std::vector<std::function<std::string(const LaunchReport&)>> keys{
      kernel_identity, [](const LaunchReport& launch) { return launch.name->identity; },
      [](const LaunchReport& launch) { return launch.name->brief; },
      [lone](const LaunchReport& launch) { return lone ? "" : launch.name->function; }};
  for (const auto& key : keys) {
    std::map<std::string, std::array<std::vector<KernelSummary*>, 2>> sides;
    for (KernelSummary& kernel : old_kernels) sides[key(*kernel.launches.front())][0].push_back(&kernel);
    for (KernelSummary& kernel : new_kernels) sides[key(*kernel.launches.front())][1].push_back(&kernel);
    for (auto& [name, side] : sides) {
      if (side[0].size() != 1 || side[1].size() != 1) continue;
      add(*side[0][0], *side[1][0]);
      side[0][0]->launches.clear();
      side[1][0]->launches.clear();
    }
    for (Kernels* kernels : {&old_kernels, &new_kernels})
      std::erase_if(*kernels, [](const KernelSummary& kernel) { return kernel.launches.empty(); });
  }
  for (const KernelSummary& kernel : old_kernels) only_before.push_back(kernel.launches.front());
  for (const KernelSummary& kernel : new_kernels) only_after.push_back(kernel.launches.front());
  const auto rank = [](const KernelChange& change) {
    return std::pair(change.direction <= KernelChange::Direction::slower
                         ? -std::abs(change.after_ns.value_or(0) - change.before_ns.value_or(0))
                         : 0,
                     change.after->id);
  };
  std::sort(changes.begin(), changes.end(), [&rank](const auto& a, const auto& b) { return rank(a) < rank(b); });
}

bool takes_longer(const Report& later, const Report& earlier) {
  const auto before = Timing::of_all(earlier);
  const auto after = Timing::of_all(later);
  return before && after && before->change_to(*after, least_time_change) == Timing::Change::slower;
}

}  // namespace warpgauge
