#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "definitions/catalog.hpp"

namespace warpgauge {

// The values of metrics for one launch, worked out when first asked for.
class Evaluator {
 public:
  // Supplies the metrics that are not derived.
  using Source = std::function<Value(const Metric&)>;

  Evaluator(const Catalog& catalog, Source source)
      : catalog_(catalog), source_(std::move(source)), values_(catalog.metrics.size()) {}

  // Fixes a metric's value, derived or not.
  void assume(MetricId id, double number) { values_[id] = Value::of(number); }
  // Has the source asked again.
  void forget() { std::fill(values_.begin(), values_.end(), std::nullopt); }
  void give_label(MetricId id, std::string text) { labels_[id] = std::move(text); }

  const Value& value(MetricId id);
  // Missing if the catalog has no such metric.
  const Value& value(const std::string& name);
  Value evaluate(const Formula& formula);
  // The title of the member that gives a `largest` or `smallest` its value; a formula has its first input's.
  std::string label(MetricId id);
  std::string text(MetricId id);
  std::string fill(const Template& text);
  // The texts of those that hold.
  Strings remarks(const std::vector<Remark>& all);

 private:
  Value derive(const Metric& metric);
  Value extreme(const Metric& metric);

  const Catalog& catalog_;
  Source source_;
  std::vector<std::optional<Value>> values_;
  std::map<MetricId, std::string> labels_;
};

// The value of a metric that needs no measurement, such as a limit.
double constant(const Catalog& catalog, const char* role);

struct Judgement {
  Outcome outcome = Outcome::unknown;
  Severity severity = Severity::info;
  std::string reason;            // why it is unknown, or why it is harmless
  bool unless_harmless = false;  // it is unknown only because an excuse is
};

Judgement judge(const Rule& rule, Evaluator& evaluator);

// Runs every rule's examples, and returns a message for each that fails.
Strings failed_examples(const Catalog& catalog);

}  // namespace warpgauge
