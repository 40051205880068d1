#pragma once

#include "definitions/catalog.hpp"

namespace warpgauge {

// Reads experiments in two steps: metrics can use their results, and their own formulas can use metrics.
class ExperimentLoader {
 public:
  explicit ExperimentLoader(Catalog& catalog) : catalog_(catalog) {}

  // Adds the metric experiment__NAME. A user's experiment replaces a built-in one of the same name.
  void declare(const std::string& id, const Yaml& file, bool built_in);
  void define();

 private:
  MetricId add_metric(Metric metric);
  void define(ExperimentDefinition& experiment, const Yaml& file);

  Catalog& catalog_;
  std::vector<Yaml> files_;  // one for each of the catalog's experiments
};

}  // namespace warpgauge
