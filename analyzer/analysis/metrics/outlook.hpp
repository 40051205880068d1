#pragma once

#include "analysis/metrics/evaluator.hpp"

namespace warpgauge {

// Bounds on the values of a launch's metrics that are not measured yet, and the measurements that they still need.
class Outlook {
 public:
  Outlook(const Catalog& catalog, Evaluator& metrics) : catalog_(catalog), metrics_(metrics) {}

  Bounds of(MetricId id);
  Bounds of(const Formula& formula);
  // The names of the measurements that are missing for the reason `absence`, and that leave a `wanted` metric without a
  // value.
  Strings lacking(const MetricIds& wanted, Absence absence);

 private:
  Bounds derive(const Metric& metric);
  Bounds extreme(const Metric& metric);

  const Catalog& catalog_;
  Evaluator& metrics_;
  std::map<MetricId, Bounds> pending_;
};

}  // namespace warpgauge
