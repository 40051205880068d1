#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "definitions/catalog.hpp"

namespace warpgauge {

// Rates combine counters from different passes, so they can pass 100% by this much. A derived one then reads 100%.
inline constexpr double highest_possible_share = 1.05;

// The values of the metrics for one launch. Each is computed on first use and then cached.
class Evaluator {
 public:
  // Supplies the metrics that are not derived.
  using Source = std::function<Value(const Metric&)>;

  Evaluator(const Catalog& catalog, Source source, Substitutes substitutes = Substitutes::none)
      : catalog_(catalog), source_(std::move(source)), substitutes_(substitutes), values_(catalog.metrics.size()) {}

  // Overrides a metric's value, whether it is derived or measured.
  void assume(MetricId id, double number) { values_[id] = Value::of(number); }
  // Assumes the constants that the catalog has for this chip, if any.
  void assume_chip(const std::string& chip);
  // Clears the cached values, so that they are fetched from the source again.
  void forget() { std::fill(values_.begin(), values_.end(), std::nullopt); }
  void give_label(MetricId id, std::string text) { labels_[id] = std::move(text); }

  // Whether the rule is to be judged by its condition for a launch without counters.
  [[nodiscard]] bool substitutes(const Rule& rule) const {
    return substitutes_ != Substitutes::none && !rule.when_without_counters.empty();
  }
  [[nodiscard]] const Formula& condition_of(const Rule& rule) const {
    return substitutes(rule) ? rule.when_without_counters : rule.when;
  }

  // The formula that takes the place of the metric's own in a launch without counters, or null.
  [[nodiscard]] const Formula* substitute_for(const Metric& metric) const { return metric.substitute(substitutes_); }

  const Value& value(MetricId id);
  // Returns a missing value if the catalog has no metric of this name.
  const Value& value(const std::string& name);
  Value evaluate(const Formula& formula);
  // For a `largest` or `smallest` metric, the title of the member that gives the value. A formula takes the label of
  // its first input.
  std::string label(MetricId id);
  std::string text(MetricId id);
  std::string fill(const Template& text);
  // The filled-in texts of the remarks whose conditions hold.
  Strings remarks(const std::vector<Remark>& all);
  // Its text, and those of its cases that hold.
  std::string advice(const Advice& given);

 private:
  Value derive(const Metric& metric);
  Value extreme(const Metric& metric);

  const Catalog& catalog_;
  Source source_;
  Substitutes substitutes_;
  std::vector<std::optional<Value>> values_;
  std::map<MetricId, std::string> labels_;
};

// The value of a metric that needs no measurement, such as a limit.
double constant(const Catalog& catalog, const char* role);

struct Judgement {
  Outcome outcome = Outcome::unknown;
  Severity severity = Severity::info;
  std::string reason;            // why the outcome is unknown, or why the finding is harmless
  bool unless_harmless = false;  // the outcome is unknown only because a `harmless` condition is unknown
};

Judgement judge(const Rule& rule, Evaluator& evaluator);

// Runs every rule's examples, and returns a message for each that fails.
Strings failed_examples(const Catalog& catalog);

}  // namespace warpgauge
