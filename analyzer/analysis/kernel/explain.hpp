#pragma once

// What a name means, from the definitions.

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
  // What can be worked out for a launch.
  MetricIds metrics;
  const Rule* rule = nullptr;
};

// What CUPTI knows of a counter, given without its suffix. Both are empty if CUPTI cannot be asked.
struct CounterLookup {
  std::optional<std::string> description;
  Strings other_names;  // where no chip has it
};
using CounterDescriber = std::function<CounterLookup(const std::string&)>;

// Every meaning of the name: "barrier" is a stall reason and a family of opcodes. Throws InputError if it has none.
std::vector<Explanation> explain(Catalog& catalog, const std::string& name, const CounterDescriber& describe);

Explanation explain_metric(const Catalog& catalog, MetricId id);
Explanation explain_rule(const Catalog& catalog, const Rule& rule);
// The formulas with one launch's numbers in them.
std::vector<Explanation::Part> worked_out(const Catalog& catalog, const Explanation& explanation, Evaluator& metrics);

// One for each alternative; none for a measured metric.
Strings formula_texts(const Catalog& catalog, const Metric& metric);

}  // namespace warpgauge
