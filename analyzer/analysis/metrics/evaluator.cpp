#include "analysis/metrics/evaluator.hpp"

#include "analysis/metrics/units.hpp"
#include "base/error.hpp"

namespace warpgauge {

const Value& Evaluator::value(MetricId id) {
  if (!values_[id]) {
    const Metric& metric = catalog_.metrics[id];
    const Formula* substitute = substitute_for(metric);
    values_[id] = substitute != nullptr ? evaluate(*substitute)
                  : metric.is_derived() ? derive(metric)
                                        : source_(metric);
    double& number = values_[id]->number;
    if (metric.is_derived() && metric.scale() == Scale::share && !metric.may_exceed_one &&
        number <= highest_possible_share)
      number = std::min(number, 1.0);
  }
  return *values_[id];
}

const Value& Evaluator::value(const std::string& name) {
  static const Value unknown = Value::missing(Absence::not_collected, "no such metric");
  const auto id = catalog_.find_metric(name);
  return id ? value(*id) : unknown;
}

Value Evaluator::evaluate(const Formula& formula) {
  return formula.evaluate([this](std::size_t slot) -> const Value& { return value(slot); });
}

Value Evaluator::derive(const Metric& metric) {
  if (metric.kind != Metric::Kind::formula) return extreme(metric);
  Value result;
  for (const Formula& formula : metric.formulas) {
    const Value next = evaluate(formula);
    if (next.absence < Absence::not_collected) return next;
    if (next.absence == Absence::pending) return next;
    if (result.present() || next.absence < result.absence) result = next;
  }
  return result;
}

// Evaluates a `largest` or `smallest` metric. Members that do not apply to this chip or kernel are skipped. A member
// that was not collected makes the result missing, since it might have been the extreme.
Value Evaluator::extreme(const Metric& metric) {
  const Value* best = nullptr;
  for (const MetricId member : metric.members) {
    const Value& next = value(member);
    if (next.does_not_apply()) continue;
    if (!next.present()) return next;
    if (best == nullptr ||
        (metric.kind == Metric::Kind::largest ? next.number > best->number : next.number < best->number))
      best = &next;
  }
  return best != nullptr ? *best : value(metric.members.front());
}

std::string Evaluator::label(MetricId id) {
  if (const auto given = labels_.find(id); given != labels_.end()) return given->second;
  const Metric& metric = catalog_.metrics[id];
  if (!metric.is_derived() || !value(id).present()) return "";
  if (metric.kind == Metric::Kind::formula) {
    const MetricIds inputs = metric.formulas.front().slots();
    return inputs.empty() || catalog_.metrics[inputs.front()].unit != metric.unit ? "" : label(inputs.front());
  }
  Strings titles;
  for (const MetricId member : metric.members) {
    if (value(member).present() && value(member).number == value(id).number)
      titles.push_back(catalog_.metrics[member].title);
  }
  if (metric.kind == Metric::Kind::largest && !titles.empty()) titles.resize(1);
  return join(titles, " and ");
}

std::string Evaluator::text(MetricId id) { return format_value(value(id), catalog_.metrics[id].unit); }

std::string Evaluator::fill(const Template& text_with_holes) {
  std::string filled;
  for (const auto& piece : text_with_holes.pieces) {
    filled += piece.text;
    if (piece.metric)
      filled += piece.label && value(*piece.metric).present() ? label(*piece.metric) : text(*piece.metric);
  }
  return filled;
}

void Evaluator::assume_chip(const std::string& chip) {
  if (const auto constants = catalog_.chips.find(lower(chip)); constants != catalog_.chips.end()) {
    for (const auto& [id, number] : constants->second) assume(id, number);
  }
}

std::string Evaluator::advice(const Advice& given) {
  Strings sentences = remarks(given.cases);
  if (!given.text.source.empty()) sentences.insert(sentences.begin(), fill(given.text));
  return join(sentences, " ");
}

Strings Evaluator::remarks(const std::vector<Remark>& all) {
  Strings texts;
  for (const Remark& remark : all) {
    const MetricIds quoted = remark.text.inputs();
    const bool sayable =
        evaluate(remark.when).is_true() &&
        std::none_of(quoted.begin(), quoted.end(), [this](MetricId id) { return value(id).does_not_apply(); });
    if (sayable) texts.push_back(fill(remark.text));
  }
  return texts;
}

double constant(const Catalog& catalog, const char* role) {
  const MetricId id = catalog.roles.at(role);
  const auto refuse = [&](const Metric& input) -> Value {
    throw InputError(concat(catalog.metrics[id].name, " must be a constant, and cannot use ", input.name));
  };
  return Evaluator(catalog, refuse).value(id).number;
}

Judgement judge(const Rule& rule, Evaluator& evaluator) {
  const Value applies = rule.applies.empty() ? Value::of(1) : evaluator.evaluate(rule.applies);
  if (applies.is_false() || applies.does_not_apply()) return {Outcome::not_applicable};
  const Value fires = evaluator.evaluate(evaluator.condition_of(rule));
  if (fires.is_false()) return {Outcome::clear};
  if (fires.does_not_apply()) return {Outcome::not_applicable};
  if (!fires.present() || !applies.present())
    return {Outcome::unknown, rule.severity, std::string((fires.present() ? applies : fires).reason)};
  const Strings harmless_reasons = evaluator.remarks(rule.harmless);
  if (!harmless_reasons.empty()) return {Outcome::fires, Severity::info, harmless_reasons.front()};
  for (const Remark& remark : rule.harmless) {
    const Value holds = evaluator.evaluate(remark.when);
    if (!holds.present() && !holds.does_not_apply() && rule.severity > Severity::info)
      return {Outcome::unknown, rule.severity, std::string(holds.reason), true};
  }
  return {Outcome::fires, rule.severity};
}

Strings failed_examples(const Catalog& catalog) {
  Strings failures;
  for (const Rule& rule : catalog.rules) {
    for (const Rule::Example& example : rule.examples) {
      Evaluator evaluator(catalog, [](const Metric& metric) {
        return Value::missing(Absence::not_collected, metric.name + " is not given");
      });
      for (const auto& [id, number] : example.given) evaluator.assume(id, number);
      Judgement result = judge(rule, evaluator);
      // An example need not give values for the `harmless` conditions that it does not test.
      if (result.unless_harmless && example.expect == Outcome::fires) result.outcome = Outcome::fires;
      const auto name = [](const Strings& names, auto value) { return names[static_cast<std::size_t>(value)]; };
      if (result.outcome != example.expect) {
        failures.push_back(concat(example.where, ": the example of '", rule.id, "' expects ",
                                  name(outcome_names, example.expect), " but gives ",
                                  name(outcome_names, result.outcome),
                                  result.outcome == Outcome::unknown ? concat(" (", result.reason, ")") : ""));
      } else if (example.severity && result.severity != *example.severity) {
        failures.push_back(concat(example.where, ": the example of '", rule.id, "' expects the severity ",
                                  name(severity_names, *example.severity), " but gives ",
                                  name(severity_names, result.severity)));
      }
    }
  }
  return failures;
}

}  // namespace warpgauge
