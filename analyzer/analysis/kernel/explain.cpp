#include "analysis/kernel/explain.hpp"

#include <fmt/core.h>

#include <cmath>

#include "sass/instruction.hpp"

namespace warpgauge {
namespace {

using Parts = std::vector<Explanation::Part>;
using TextOf = std::function<std::string(MetricId)>;

void add(Parts& parts, const std::string& label, const std::string& text, bool is_formula = false) {
  if (!text.empty()) parts.push_back({label, text, is_formula});
}

void add_advice(Parts& parts, const std::string& label, const Advice& advice) {
  add(parts, label, advice.text.source);
  for (const Remark& remark : advice.cases)
    add(parts, label, concat("If ", remark.when.text(), ": ", remark.text.source));
}

std::string extreme_text(const Metric& metric, const TextOf& text_of) {
  Strings members;
  for (const MetricId id : metric.members) members.push_back(text_of(id));
  return concat(metric.kind == Metric::Kind::largest ? "max(" : "min(", join(members, ", "), ")");
}

std::string threshold_text(const Rule::Threshold& threshold) {
  return concat(threshold.value.number, threshold.value.percent ? "%" : "");
}

std::string kind_of(const Metric& metric) {
  if (metric.name.starts_with("stall.")) return "stall reason";
  if (metric.name.starts_with("pipe.")) return "pipe";
  if (metric.kind == Metric::Kind::counter) return "CUPTI counter";
  return metric.kind == Metric::Kind::instruction ? "CUPTI SASS metric" : "metric";
}

bool is_nvprof_helper(const Metric& metric) { return metric.name.starts_with("nvprof."); }

void add_uses(Parts& parts, const Catalog& catalog, MetricId id) {
  Strings users;
  for (const Metric& metric : catalog.metrics) {
    if (contains(metric.inputs(), id) && !is_nvprof_helper(metric)) users.push_back(metric.name);
  }
  for (const Rule& rule : catalog.rules) {
    if (contains(rule.inputs(), id)) users.push_back(rule.id);
  }
  Strings old_names;
  for (const auto& [name, alias] : catalog.aliases) {
    if (alias.metric == id) old_names.push_back(name);
  }
  add(parts, "used by", join(users, ", "));
  add(parts, "in nvprof", join(old_names, ", "));
}

const Term* find_term(const Catalog& catalog, const std::string& name, std::string_view kind) {
  const auto term = catalog.terms.find(name);
  return term != catalog.terms.end() && term->second.kind == kind ? &term->second : nullptr;
}

std::string glossed(const std::string& name, const Term* term) {
  return term != nullptr ? concat(name, ": ", term->doc, term->caveat.empty() ? "" : " ", term->caveat) : name;
}

// Explains each part of a counter's name, which has the form unit__quantity.suffix.suffix.
void add_anatomy(Parts& parts, const Catalog& catalog, const std::string& name) {
  const Strings pieces = split(name, '.');
  const std::string unit = pieces[0].substr(0, pieces[0].find("__"));
  const std::string quantity = pieces[0].substr(unit.size() + 2);
  add(parts, "counted in", glossed(unit, find_term(catalog, unit, "hardware unit")));
  add(parts, "quantity", quantity);
  for (const auto& word : split(quantity, '_')) {
    const std::string singular = word.ends_with('s') ? word.substr(0, word.size() - 1) : word;
    if (const Term* term = find_term(catalog, singular, "term")) add(parts, "", glossed(singular, term));
  }
  for (std::size_t i = 1; i < pieces.size(); ++i) {
    const Term* term = find_term(catalog, pieces[i], "counter suffix");
    if (term == nullptr) {
      Strings suffixes;
      for (const auto& [word, known] : catalog.terms) {
        if (known.kind == "counter suffix") suffixes.push_back(word);
      }
      throw InputError(concat("unknown suffix '", pieces[i].substr(0, 200), "'", did_you_mean(pieces[i], suffixes)));
    }
    add(parts, "suffix", glossed("." + pieces[i], term));
  }
}

bool looks_like_counter(const std::string& name) {
  const std::string base = name.substr(0, name.find('.'));
  return has_text(base, "__") && !base.starts_with("__") && !base.starts_with("launch__") &&
         !base.starts_with("device__") && !base.starts_with("source__");
}

Explanation explain_counter(Catalog& catalog, const std::string& name, const CounterDescriber& describe) {
  const std::string base = name.substr(0, name.find('.'));
  const bool defined = std::any_of(catalog.metrics.begin(), catalog.metrics.end(), [&base](const Metric& metric) {
    return metric.name == base || metric.name.starts_with(base + ".");
  });
  const auto [description, other_names] = describe(base);
  if (!description && !defined && !other_names.empty())
    throw InputError(concat("no chip has the counter '", base.substr(0, 200), "'", did_you_mean(base, other_names)));
  Explanation result{name, "CUPTI counter"};
  if (has_text(name, ".") || catalog.find_metric(name)) result = explain_metric(catalog, catalog.metric_id(name));
  Parts parts;
  add(parts, "CUPTI says", description.value_or(""));
  if (!description && !defined)
    add(parts, "unchecked", "Without CUPTI, warpgauge cannot check whether the counter exists.");
  add_anatomy(parts, catalog, name);
  if (result.metrics.empty()) add(parts, "suffix", "None. To measure it, add one such as .sum.");
  result.parts.insert(result.parts.begin(), parts.begin(), parts.end());
  return result;
}

Explanation explain_section(const Catalog& catalog, const Section& section) {
  Explanation result{section.id, "section", section.title, section.doc};
  Strings names;
  for (const Section::Group& group : section.groups) {
    for (const MetricId id : group.metrics) {
      names.push_back(catalog.metrics[id].name);
      result.metrics.push_back(id);
    }
  }
  add(result.parts, "in the sets", join(section.sets, ", "));
  add(result.parts, "shows", join(names, ", "));
  return result;
}

Explanation explain_family(const Catalog& catalog, const Family& family, const std::string& opcode) {
  Explanation result{family.name, "family of SASS opcodes", family.title, family.doc};
  if (!opcode.empty()) {
    const Term* term = find_term(catalog, opcode, "SASS opcode");
    result = {opcode, "SASS opcode", "", term != nullptr ? term->doc : ""};
    if (term != nullptr) add(result.parts, "beware", term->caveat);
    add(result.parts, "family", concat(family.name, ": ", family.doc));
  }
  add(result.parts, opcode.empty() ? "opcodes" : "relatives", join(family.opcodes, " "));
  if (const auto mix = catalog.find_metric("mix." + family.name)) {
    add(result.parts, "measured by", catalog.metrics[*mix].name);
    result.metrics.push_back(*mix);
  }
  return result;
}

void add_alias(std::vector<Explanation>& found, const Catalog& catalog, const std::string& name, const Alias& alias) {
  found.push_back({name, "nvprof name", "", alias.note});
  if (!alias.metric) {
    add(found.back().parts, "today", "It has no equivalent.");
    return;
  }
  const Metric& metric = catalog.metrics[*alias.metric];
  if (!is_nvprof_helper(metric)) {
    add(found.back().parts, "today", metric.name);
    found.push_back(explain_metric(catalog, *alias.metric));
    return;
  }
  // An "nvprof.*" helper metric only rescales other metrics, so explain its formula and those inputs.
  add(found.back().parts, "today", join(formula_texts(catalog, metric), ", or else "), true);
  add(found.back().parts, "beware", metric.caveat);
  found.back().metrics = {*alias.metric};
  for (const MetricId input : metric.inputs()) {
    if (catalog.metrics[input].is_derived()) found.push_back(explain_metric(catalog, input));
  }
}

Strings known_names(const Catalog& catalog) {
  Strings names = keys_of(catalog.terms);
  for (const auto& alias : catalog.aliases) names.push_back(alias.first);
  for (const Rule& rule : catalog.rules) names.push_back(rule.id);
  for (const auto& experiment : catalog.experiments) names.push_back(experiment.id);
  for (const Section& section : catalog.sections) names.push_back(section.id);
  for (const Metric& metric : catalog.metrics) {
    names.push_back(metric.name);
    if (metric.name.starts_with("stall.") || metric.name.starts_with("pipe."))
      names.push_back(metric.name.substr(metric.name.find('.') + 1));
  }
  for (const Family& family : catalog.families) {
    names.push_back(family.name);
    append(names, family.opcodes);
  }
  return names;
}

std::string plain_number(const Value& value) {
  if (!value.present()) return "n/a";
  const bool whole = value.number == std::floor(value.number) && std::abs(value.number) < 1e15;
  return whole ? fmt::format("{:.0f}", value.number) : fmt::format("{:.6g}", value.number);
}

// The metric's formula with numbers substituted. If there are several alternatives, uses the one that gave the value.
std::string filled_formula(const Metric& metric, Evaluator& metrics, const TextOf& number_of) {
  if (const Formula* substitute = metrics.substitute_for(metric)) return substitute->filled_in(number_of);
  if (!metric.is_derived()) return "";
  if (!metric.members.empty()) return extreme_text(metric, number_of);
  for (const Formula& formula : metric.formulas) {
    if (metrics.evaluate(formula).absence < Absence::not_collected) return formula.filled_in(number_of);
  }
  return "";
}

// A rule's condition with numbers substituted. `Formula::filled_in` treats thresholds as constants and leaves their
// names in the text, so those are replaced here.
std::string filled_condition(const Rule& rule, const Formula& formula, const TextOf& number_of) {
  const std::string text = formula.filled_in(number_of);
  std::string filled;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t end = std::min(text.find_first_of(" \n()+-*/<>=!,", at), text.size());
    std::string word = text.substr(at, end - at);
    for (const Rule::Threshold& threshold : rule.thresholds) {
      if (threshold.name == word) word = threshold_text(threshold);
    }
    filled += word + text.substr(end, 1);
    at = end + 1;
  }
  return filled;
}

}  // namespace

Strings formula_texts(const Catalog& catalog, const Metric& metric) {
  if (!metric.members.empty()) return {extreme_text(metric, [&](MetricId id) { return catalog.metrics[id].name; })};
  if (metric.kind == Metric::Kind::over_instructions)
    return {concat("sum over instructions of ", metric.summand.text())};
  if (metric.kind == Metric::Kind::over_lines)
    return {concat("largest over lines of ", metric.formulas.front().text())};
  Strings texts;
  for (const Formula& formula : metric.formulas) texts.push_back(formula.text());
  return texts;
}

Explanation explain_metric(const Catalog& catalog, MetricId id) {
  const Metric& metric = catalog.metrics[id];
  Explanation result{metric.name, kind_of(metric), metric.title == metric.name ? "" : metric.title, metric.doc};
  for (const auto& text : formula_texts(catalog, metric))
    add(result.parts, result.parts.empty() ? "formula" : "or else", text, true);
  add(result.parts, "unit", metric.scale() == Scale::share ? "share, from 0 to 1" : metric.unit);
  if (metric.kernel_pattern) add(result.parts, "kernel matches", metric.kernel_pattern->source(), true);
  if (metric.operator_pattern) add(result.parts, "operator matches", metric.operator_pattern->source(), true);
  add(result.parts, "beware", metric.caveat);
  add_uses(result.parts, catalog, id);
  result.metrics = {id};
  append(result.metrics, metric.steps);
  return result;
}

Explanation explain_rule(const Catalog& catalog, const Rule& rule) {
  Explanation result{rule.id, "rule", rule.title, rule.doc};
  Parts& parts = result.parts;
  add(parts, "severity", severity_names[static_cast<std::size_t>(rule.severity)]);
  add(parts, "applies if", rule.applies.text(), true);
  add(parts, "fires if", rule.when.text(), true);
  add(parts, "without counters, if", rule.when_without_counters.text(), true);
  for (const Rule::Threshold& threshold : rule.thresholds) {
    add(parts, "threshold", concat(threshold.name, " = ", threshold_text(threshold), ". ", threshold.why));
  }
  for (const Remark& remark : rule.harmless) add(parts, "harmless if", remark.when.text(), true);
  add(parts, "symptom of", join(rule.symptom_of, ", "));
  add(parts, "experiment", join(rule.experiments, ", or else "));
  add(parts, "speed-up", rule.estimate.text(), true);
  add(parts, "at stake", rule.at_stake.text(), true);
  add(parts, "model", rule.model);
  add(parts, "takes", rule.takes.text(), true);
  add_advice(parts, "advice", rule.advice);
  for (const auto& [author, advice] : rule.advice_for)
    add_advice(parts, "for " + author_names[static_cast<std::size_t>(author)], advice);
  add(parts, "remedy",
      rule.remedy.empty() ? "" : rule.remedy + (rule.per_launch ? ", judged for each kind of launch" : ""));
  for (const auto& [framework, code] : rule.code)
    add(parts, "code for " + framework_names[static_cast<std::size_t>(framework)],
        replace_all(std::string(trim(code.source)), "\n", "; "), true);
  add(parts, "beware", rule.caveat);
  Strings sections;
  for (const auto& id : rule.sections) {
    if (const Section* section = catalog.find_section(id)) sections.push_back(section->id);
  }
  add(parts, "sections", join(sections, ", "));
  result.rule = &rule;
  return result;
}

Explanation explain_experiment(const Catalog& catalog, const ExperimentDefinition& experiment) {
  Explanation result{experiment.id, "experiment", concat("The kernel ", experiment.title), experiment.doc};
  if (experiment.instructions)
    add(result.parts, "changes", catalog.metrics[*experiment.instructions].summand.text(), true);
  add(result.parts, "made if", experiment.when.text(), true);
  Strings rules;
  for (const Rule& rule : catalog.rules) {
    if (contains(rule.experiments, experiment.id)) rules.push_back(rule.id);
  }
  add(result.parts, "decides", join(rules, ", "));
  result.metrics = {experiment.duration};
  return result;
}

std::vector<Explanation> explain(Catalog& catalog, const std::string& name, const CounterDescriber& describe) {
  const std::string word = replace_all(lower(trim(name)), " ", "_");
  std::vector<Explanation> found;
  if (looks_like_counter(word)) {
    found.push_back(explain_counter(catalog, word, describe));
  } else {
    for (const auto& [key, term] : catalog.terms) {
      if ((key != word && "." + key != word && key + "s" != word) || term.kind == "SASS opcode") continue;
      found.push_back({key, term.kind, "", term.doc});
      add(found.back().parts, "beware", term.caveat);
    }
    for (MetricId id = 0; id < catalog.metrics.size(); ++id) {
      if (contains(Strings{word, "stall." + word, "pipe." + word}, lower(catalog.metrics[id].name)))
        found.push_back(explain_metric(catalog, id));
    }
  }
  if (const auto alias = catalog.aliases.find(word); alias != catalog.aliases.end())
    add_alias(found, catalog, word, alias->second);
  if (const Rule* rule = catalog.find_rule(word)) found.push_back(explain_rule(catalog, *rule));
  if (const auto* experiment = catalog.find_experiment(word)) found.push_back(explain_experiment(catalog, *experiment));
  if (const Section* section = catalog.find_section(word)) found.push_back(explain_section(catalog, *section));
  const std::string opcode = lower(opcode_of(trim(name)));
  for (const Family& family : catalog.families) {
    if (family.name == word) found.push_back(explain_family(catalog, family, ""));
    for (const auto& member : family.opcodes) {
      if (lower(member) == opcode) found.push_back(explain_family(catalog, family, member));
    }
  }
  if (!found.empty()) return found;
  const std::string hint = did_you_mean(name, known_names(catalog));
  throw InputError(concat("nothing is called '", name.substr(0, 200), "'",
                          hint.empty() ? "; 'warpgauge explain --all' lists the names" : hint));
}

std::vector<Explanation::Part> worked_out(const Catalog& catalog, const Explanation& explanation, Evaluator& metrics) {
  const TextOf number_of = [&metrics](MetricId id) { return plain_number(metrics.value(id)); };
  Parts parts;
  for (const MetricId id : explanation.metrics) {
    const Metric& metric = catalog.metrics[id];
    const Value& value = metrics.value(id);
    const std::string filled = filled_formula(metric, metrics, number_of);
    std::string remark = value.present() ? metrics.label(id) : std::string(value.reason);
    if (value.present() && metrics.substitute_for(metric) != nullptr) remark = "modelled without counters";
    add(parts, "",
        concat(metric.name, " = ", filled.empty() ? "" : filled + " = ", metrics.text(id),
               remark.empty() ? "" : concat(" (", remark, ")")),
        true);
  }
  if (const Rule* rule = explanation.rule) {
    if (!rule->applies.empty()) add(parts, "applies if", filled_condition(*rule, rule->applies, number_of), true);
    add(parts, "fires if", filled_condition(*rule, metrics.condition_of(*rule), number_of), true);
    const Judgement judgement = judge(*rule, metrics);
    add(parts, "outcome",
        concat(outcome_names[static_cast<std::size_t>(judgement.outcome)], judgement.reason.empty() ? "" : ": ",
               judgement.reason));
  }
  return parts;
}

}  // namespace warpgauge
