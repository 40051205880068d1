#include "analysis/metrics/plan.hpp"

#include <set>

#include "base/error.hpp"

namespace warpgauge {
namespace {

class Planner {
 public:
  Planner(const Catalog& catalog, const Strings* absent) : catalog_(catalog), absent_(absent) {}

  void add(MetricId id) {
    if (!visited_.insert(id).second) return;
    const Metric& metric = catalog_.metrics[id];
    if (metric.kind == Metric::Kind::counter && supported(id)) counters.insert(metric.name);
    instructions = instructions || metric.needs_instruction_counts();
    const Formula* chosen = absent_ != nullptr ? first_supported(metric) : nullptr;
    for (const MetricId input : chosen != nullptr ? chosen->slots() : metric.inputs()) add(input);
  }

  std::set<std::string> counters;
  bool instructions = false;

 private:
  const Formula* first_supported(const Metric& metric) {
    for (const Formula& formula : metric.formulas) {
      const MetricIds inputs = formula.slots();
      if (std::all_of(inputs.begin(), inputs.end(), [this](MetricId input) { return supported(input); }))
        return &formula;
    }
    return nullptr;
  }

  bool supported(MetricId id) {
    if (const auto known = supported_.find(id); known != supported_.end()) return known->second;
    const Metric& metric = catalog_.metrics[id];
    const bool result = metric.kind == Metric::Kind::formula ? first_supported(metric) != nullptr
                                                             : absent_ == nullptr || !contains(*absent_, metric.name);
    return supported_[id] = result;
  }

  const Catalog& catalog_;
  const Strings* absent_;
  std::set<MetricId> visited_;
  std::map<MetricId, bool> supported_;
};

}  // namespace

Contents Contents::choose(Catalog& catalog, const std::string& set, const Strings& section_ids,
                          const Strings& metric_names) {
  if (!set.empty() && !contains(set_names, lower(set))) {
    throw InputError(
        concat("unknown set '", set, "'; the sets are ", join(set_names, ", "), did_you_mean(set, set_names)));
  }
  Strings known;
  for (const Section& section : catalog.sections) known.push_back(section.id);
  std::set<const Section*> named;
  for (const auto& id : section_ids) {
    if (catalog.find_section(id) == nullptr) {
      const std::string hint = did_you_mean(id, known);
      throw InputError(
          concat("unknown section '", id, "'", hint.empty() ? "; the sections are " + join(known, ", ") : hint));
    }
    named.insert(catalog.find_section(id));
  }

  Contents contents;
  const std::string chosen_set = set.empty() && section_ids.empty() && metric_names.empty() ? "detailed" : lower(set);
  for (const Section& section : catalog.sections) {
    if (named.contains(&section) || contains(section.sets, chosen_set)) contents.sections.push_back(&section);
  }
  for (const auto& name : metric_names) {
    try {
      const MetricId id = catalog.metric_id(name);
      if (!contains(contents.metrics, id)) contents.metrics.push_back(id);
    } catch (const std::invalid_argument& error) {
      throw InputError(error.what());
    }
  }
  return contents;
}

bool Contents::wants(const Rule& rule) const {
  const auto brings_it = [&rule](const Section* section) {
    return rule.sections.empty() || contains(rule.sections, section->id);
  };
  return rule.enabled && !rule.is_about_the_program() &&
         (all_rules || std::any_of(sections.begin(), sections.end(), brings_it));
}

bool Contents::wants_samples() const {
  return std::any_of(sections.begin(), sections.end(), [](const Section* section) {
    return std::any_of(section->groups.begin(), section->groups.end(),
                       [](const auto& g) { return g.show == Section::Show::hot_lines; });
  });
}

MetricIds Contents::needs(const Catalog& catalog) const {
  MetricIds ids = metrics;
  append(ids, also_measure);
  for (const Section* section : sections) append(ids, section->inputs());
  for (const Rule& rule : catalog.rules) {
    if (wants(rule)) append(ids, rule.inputs());
  }
  if (!wants_verdict()) return ids;
  for (const Verdict& verdict : catalog.verdicts) {
    append(ids, verdict.remark.when.slots());
    append(ids, verdict.remark.text.inputs());
  }
  for (const Remark& note : catalog.floor_notes) {
    append(ids, note.when.slots());
    append(ids, note.text.inputs());
  }
  for (const char* role : {"duration", "clock", "floor", "headroom", "recoverable", "instruction_time"})
    ids.push_back(catalog.roles.at(role));
  return ids;
}

MetricIds Contents::first_round(const Catalog& catalog) const {
  MetricIds ids = catalog.first_round;
  append(ids, also_measure);
  return ids;
}

MetricIds Contents::needs_of_warnings(const Catalog& catalog) const {
  MetricIds ids = first_round(catalog);
  for (const Rule& rule : catalog.rules) {
    if (wants(rule) && rule.severity > Severity::info) append(ids, deciding_metrics(catalog, rule));
  }
  return ids;
}

MetricIds deciding_metrics(const Catalog& catalog, const Rule& rule) {
  MetricIds ids = rule.inputs(false);
  if (!rule.estimate.empty()) append(ids, {catalog.roles.at("duration"), catalog.roles.at("headroom")});
  return ids;
}

Plan::Plan(const Catalog& catalog, const MetricIds& wanted, const Strings* absent) {
  Planner planner(catalog, absent);
  for (const MetricId id : wanted) planner.add(id);
  counters.assign(planner.counters.begin(), planner.counters.end());
  needs_instruction_counts = planner.instructions;
}

}  // namespace warpgauge
