#include "analysis/metrics/outlook.hpp"

#include <set>

namespace warpgauge {

Bounds Outlook::of(MetricId id) {
  const Value& value = metrics_.value(id);
  if (value.absence != Absence::pending) return Bounds::of(value);
  if (const auto known = pending_.find(id); known != pending_.end()) return known->second;
  return pending_[id] = derive(catalog_.metrics[id]);
}

Bounds Outlook::of(const Formula& formula) {
  return formula.bounds([this](std::size_t slot) { return of(slot); });
}

Bounds Outlook::derive(const Metric& metric) {
  if (metric.kind == Metric::Kind::counter) return {0, Bounds::unlimited};
  if (!metric.is_derived()) return {-Bounds::unlimited, Bounds::unlimited, Bounds::bit(Absence::nothing_to_measure)};
  if (metric.kind != Metric::Kind::formula) return extreme(metric);
  constexpr unsigned tries_the_next = Bounds::bit(Absence::not_collected) | Bounds::bit(Absence::not_on_chip);
  Bounds result;
  for (const Formula& formula : metric.formulas) {
    const Bounds next = of(formula);
    const bool ends_the_search = (next.absences & tries_the_next) == 0;
    if (ends_the_search) result.absences &= ~tries_the_next;
    result.widen(next);
    if (ends_the_search) break;
  }
  return result;
}

// Bounds of a `largest` or `smallest` metric. Any member may widen the range. A member that does not apply is skipped,
// so only members that are sure to have a value can raise the lower bound of a maximum or lower the upper bound of a
// minimum.
Bounds Outlook::extreme(const Metric& metric) {
  Bounds all;
  Bounds sure;
  bool any_sure = false;
  for (const MetricId member : metric.members) {
    const Bounds next = of(member);
    all.widen(next);
    if (next.absences != 0) continue;
    sure = any_sure ? Bounds{std::max(sure.low, next.low), std::min(sure.high, next.high)} : next;
    any_sure = true;
  }
  if (!any_sure) return all;
  all.absences &= ~Bounds::does_not_apply;
  (metric.kind == Metric::Kind::largest ? all.low : all.high) =
      metric.kind == Metric::Kind::largest ? sure.low : sure.high;
  return all;
}

Strings Outlook::lacking(const MetricIds& wanted, Absence absence) {
  std::set<MetricId> seen;
  std::set<std::string> names;
  for (MetricIds open = wanted; !open.empty();) {
    const MetricId id = open.back();
    open.pop_back();
    if (metrics_.value(id).absence != absence || !seen.insert(id).second) continue;
    const Metric& metric = catalog_.metrics[id];
    // Follow only the first formula that could still give a value; the later ones are fallbacks for it.
    const auto first = std::find_if(metric.formulas.begin(), metric.formulas.end(), [&](const Formula& formula) {
      return metrics_.evaluate(formula).absence == absence;
    });
    append(open, first != metric.formulas.end() ? first->slots() : metric.inputs());
    if (metric.inputs().empty()) names.insert(metric.name);
  }
  return {names.begin(), names.end()};
}

}  // namespace warpgauge
