#pragma once

// What `warpgauge explain` says about a name, taken from the YAML definitions.

#include <functional>

#include "analysis/kernel/report.hpp"

namespace warpgauge {

struct Explanation {
  struct Part {
    std::string label, text;
    bool is_formula = false;
  };
  std::string name, kind, title, doc;
  std::vector<Part> parts;
  // The metrics and the rule that `worked_out` evaluates for a launch.
  MetricIds metrics;
  const Rule* rule = nullptr;
};

// What CUPTI knows about a counter, looked up by its name without a suffix. Both fields are empty if CUPTI is not
// available.
struct CounterLookup {
  std::optional<std::string> description;
  Strings other_names;  // candidates to suggest, if no chip has the counter
};
using CounterDescriber = std::function<CounterLookup(const std::string&)>;

// Every meaning of the name: "barrier" is a stall reason and a family of opcodes. Throws InputError if it has none.
std::vector<Explanation> explain(Catalog& catalog, const std::string& name, const CounterDescriber& describe);

Explanation explain_metric(const Catalog& catalog, MetricId id);
Explanation explain_rule(const Catalog& catalog, const Rule& rule);
Explanation explain_experiment(const Catalog& catalog, const ExperimentDefinition& experiment);
// The explanation's formulas, with the values of one launch substituted for the metric names.
std::vector<Explanation::Part> worked_out(const Catalog& catalog, const Explanation& explanation, Evaluator& metrics);

// The text of each of the metric's alternative formulas. Empty for a metric that is measured directly.
Strings formula_texts(const Catalog& catalog, const Metric& metric);

}  // namespace warpgauge
