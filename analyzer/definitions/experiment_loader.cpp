#include "definitions/experiment_loader.hpp"

namespace warpgauge {

MetricId ExperimentLoader::add_metric(Metric metric) {
  if (catalog_.find_metric(metric.name))
    files_.back().at("experiment").fail(concat("its metric '", metric.name, "' is already defined"));
  catalog_.metrics.push_back(std::move(metric));
  return catalog_.ids_[catalog_.metrics.back().name] = catalog_.metrics.size() - 1;
}

void ExperimentLoader::declare(const std::string& id, const Yaml& file, bool built_in) {
  file.allow_keys({"schema", "experiment", "title", "doc", "cause", "change", "instructions", "by_line",
                   "only_for_rules", "fix", "when", "registers", "replace", "carveout", "advice"});
  files_.push_back(file);
  ExperimentDefinition experiment{id, file.text_or("title", id), file.text_or("doc"), file.at("experiment").where(),
                                  file.text_or("cause")};
  const std::string name = replace_all(id, "-", "_");
  experiment.duration = add_metric({.name = "experiment__" + name,
                                    .title = concat("Duration ", experiment.title),
                                    .doc = experiment.doc,
                                    .unit = "ns",
                                    .kind = Metric::Kind::experiment,
                                    .is_internal = built_in,
                                    .where = experiment.where});
  if (file.find("instructions") != nullptr) {
    experiment.instructions = add_metric({.name = concat("experiment.", name, ".instructions"),
                                          .title = concat("Instructions that ", id, " chooses"),
                                          .doc = "Each counts with its weight.",
                                          .kind = Metric::Kind::over_instructions,
                                          .is_internal = true,
                                          .where = experiment.where});
  }
  catalog_.experiments.push_back(std::move(experiment));
}

void ExperimentLoader::define() {
  for (std::size_t i = 0; i < files_.size(); ++i) define(catalog_.experiments[i], files_[i]);
}

void ExperimentLoader::define(ExperimentDefinition& experiment, const Yaml& file) {
  using Change = ExperimentDefinition::Change;
  const Strings changes{"remove", "broadcast", "warm-l2", "recompile", "carve-out"};
  const Yaml& change = file.at("change");
  experiment.change = static_cast<Change>(change.choice(changes));
  const auto has = [&file](const char* key) { return file.find(key) != nullptr; };
  const auto require = [&](const char* key, bool is_allowed, bool is_needed) {
    if (has(key) && !is_allowed)
      file.at(key).fail(concat("'", key, "' does not go with 'change: ", change.text(), "'"));
    if (!has(key) && is_needed) change.fail(concat("'change: ", change.text(), "' needs '", key, "'"));
  };
  const bool edits = experiment.change == Change::remove || experiment.change == Change::broadcast;
  require("instructions", edits, edits);
  require("by_line", edits, false);
  require("carveout", experiment.change == Change::carve_out, experiment.change == Change::carve_out);
  require("replace", experiment.change == Change::recompile, false);
  require("registers", experiment.change == Change::recompile,
          experiment.change == Change::recompile && !has("replace"));

  const auto formula = [&](const char* key) { return has(key) ? catalog_.formula(file.at(key)) : Formula(); };
  if (has("when")) experiment.when = catalog_.condition(file.at("when"));
  experiment.registers = formula("registers");
  experiment.carveout = formula("carveout");
  experiment.by_line = file.is_set("by_line");
  experiment.only_for_rules = file.is_set("only_for_rules");
  if (experiment.change == Change::remove) experiment.fix = ExperimentDefinition::Fix::gains_less;
  if (has("fix"))
    experiment.fix = static_cast<ExperimentDefinition::Fix>(
        file.at("fix").choice({"gains-less", "gains-the-same", "may-gain-more"}));
  if (has("advice")) experiment.advice = catalog_.text_template(file.at("advice"));
  for (const auto& [from, to] : file["replace"].entries()) {
    if (from.text().empty()) from.fail("there is no text to replace");
    experiment.replacements.emplace_back(from.text(), to.text());
  }
  if (edits)
    catalog_.metrics[*experiment.instructions].summand =
        catalog_.instruction_terms.formula(file.at("instructions"), catalog_.families);
}

}  // namespace warpgauge
