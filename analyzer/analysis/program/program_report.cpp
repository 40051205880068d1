#include "analysis/program/program_report.hpp"

namespace warpgauge {
namespace {

Framework framework_of(const std::vector<Trace>& traces) {
  for (const Trace& trace : traces) {
    for (const Origin& origin : trace.origins) {
      if (origin.operation.starts_with("aten::") || origin.operation == "torch.compile") return Framework::pytorch;
    }
    for (const Scope& scope : trace.scopes) {
      if (!scope.ranges.empty() && scope.ranges.back().domain == "TSL") return Framework::jax;
    }
  }
  return Framework::cuda;
}

}  // namespace

double ProgramFinding::time() const {
  double sum = 0;
  for (const TimeUse* use : about) sum += use->ns;
  return sum;
}

ProgramReport::ProgramReport(const Catalog& definitions, const Capture& measurements)
    : catalog(definitions),
      capture(measurements),
      devices(chosen_work(capture.traces, capture.traced)),
      jobs(find_jobs(catalog, devices)),
      framework(framework_of(capture.traces)) {
  for (const Trace& trace : capture.traces) {
    for (const Samples& samples : trace.samples) series.emplace_back(catalog, trace, samples);
  }
  uses = find_time_uses(catalog, devices, series);
  metrics_ = std::make_unique<Evaluator>(catalog, [this](const Metric& metric) {
    if (const TimeUse* use = use_of(metric.name, "_time")) return Value::of(use->ns);
    if (const TimeUse* use = use_of(metric.name, "_count")) return Value::of(static_cast<double>(use->count));
    return Value::missing(Absence::not_collected, metric.name + " was not recorded");
  });
  for (const auto& [name, use] : uses) {
    const auto id = catalog.find_metric(concat("program__", name, "_time"));
    if (id && !use.culprits.empty()) metrics_->give_label(*id, use.main_culprit().first);
  }
  if (!devices.empty()) judge_rules();
}

const TimeUse* ProgramReport::use_of(const std::string& metric, std::string_view suffix) const {
  const auto found = std::find_if(
      uses.begin(), uses.end(), [&](const auto& entry) { return concat("program__", entry.first, suffix) == metric; });
  return found != uses.end() ? &found->second : nullptr;
}

void ProgramReport::judge_rules() {
  for (const Rule& rule : catalog.rules) {
    if (!rule.enabled || !rule.is_about_the_program() || rule.per_launch) continue;
    const Judgement judgement = judge(rule, *metrics_);
    const Value at_stake = metrics_->evaluate(rule.at_stake);
    if (judgement.outcome != Outcome::fires || !at_stake.present()) continue;
    ProgramFinding& finding = findings.emplace_back(ProgramFinding{
        &rule, judgement.severity, std::string(trim(concat(metrics_->fill(rule.message), ' ', judgement.reason))),
        metrics_->advice(rule.advice), std::max(0.0, at_stake.number)});
    if (const auto code = rule.code.find(framework); code != rule.code.end())
      finding.code = metrics_->fill(code->second);
    for (const MetricId id : rule.at_stake.slots()) {
      if (const TimeUse* use = use_of(catalog.metrics[id].name, "_time")) add_once(finding.about, use);
    }
  }
  std::stable_sort(findings.begin(), findings.end(),
                   [](const auto& a, const auto& b) { return a.at_stake > b.at_stake; });
}

std::optional<double> ProgramReport::time(const char* role) const {
  const Value& value = metrics_->value(catalog.roles.at(role));
  return value.present() ? std::optional(value.number) : std::nullopt;
}

}  // namespace warpgauge
