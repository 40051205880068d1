#pragma once

#include "analysis/metrics/evaluator.hpp"

namespace warpgauge {

// What can be said of a launch's values that are not measured yet, and what it would take to have them.
class Outlook {
 public:
  Outlook(const Catalog& catalog, Evaluator& metrics) : catalog_(catalog), metrics_(metrics) {}

  Bounds of(MetricId id);
  Bounds of(const Formula& formula);
  // The measurements that are missing in that way, and for want of which some of these metrics are.
  Strings lacking(const MetricIds& wanted, Absence absence);

 private:
  Bounds derive(const Metric& metric);
  Bounds extreme(const Metric& metric);

  const Catalog& catalog_;
  Evaluator& metrics_;
  std::map<MetricId, Bounds> pending_;
};

}  // namespace warpgauge
