#include "analysis/experiments/planner.hpp"

#include <set>

#include "analysis/experiments/kernel_editor.hpp"

namespace warpgauge {
namespace {

// The rules whose findings an experiment could still make a warning, or no warning.
std::vector<const Rule*> rules_to_test(const LaunchReport& launch) {
  std::vector<const Rule*> rules;
  for (const Finding& finding : launch.findings) {
    if (finding.is_open_to_experiments) rules.push_back(finding.rule);
  }
  return rules;
}

class LaunchPlan {
 public:
  LaunchPlan(const Report& report, const LaunchReport& launch, std::string_view cubin)
      : report_(report), launch_(launch), editor_(launch, cubin) {}

  std::vector<PlannedExperiment> make(ExperimentChoice choice) {
    Strings for_rules;
    for (const Rule* rule : rules_to_test(launch_)) append(for_rules, rule->experiments);
    for (const ExperimentDefinition& definition : report_.catalog.experiments) {
      const bool is_usual =
          choice == ExperimentChoice::all || (choice == ExperimentChoice::most_to_gain && !definition.only_for_rules);
      const bool prices_instructions = definition.duration == report_.role("arithmetic_alone") && has_counted_warning();
      if (is_usual || prices_instructions || contains(for_rules, definition.id)) add(definition);
    }
    return std::move(plans_);
  }

 private:
  [[nodiscard]] bool has_counted_warning() const {
    const auto rules = rules_to_test(launch_);
    return std::any_of(rules.begin(), rules.end(), [](const Rule* rule) { return rule->basis == Basis::counted; });
  }

  void add(const ExperimentDefinition& definition) {
    if (!definition.when.empty() && !launch_.for_rules().evaluate(definition.when).is_true()) return;
    const SourceProfile::Scores chosen = definition.instructions ? chosen_by(definition) : SourceProfile::Scores();
    if (definition.instructions && chosen.empty()) return;
    const auto& made = launch_.launch->experiments;
    if (std::none_of(made.begin(), made.end(), [&](const Experiment& e) { return e.change == definition.id; })) {
      if (auto plan = editor_.plan(definition, chosen)) plans_.push_back(std::move(*plan));
    } else if (const ExperimentResult* whole = result_of(launch_.experiments, definition.id);
               definition.by_line && whole != nullptr &&
               whole->speedup() >= constant(report_.catalog, "least_measured_speedup")) {
      add_lines(definition, chosen);
    }
  }

  [[nodiscard]] SourceProfile::Scores chosen_by(const ExperimentDefinition& definition) const {
    SourceProfile::Scores chosen = launch_.source->sum_of(report_.catalog.metrics[*definition.instructions]).by_row;
    std::erase_if(chosen, [this](const auto& row) {
      return !(row.second > 0) || launch_.source->at_row(row.first).threads == 0;
    });
    return chosen;
  }

  void add_lines(const ExperimentDefinition& definition, const SourceProfile::Scores& chosen) {
    constexpr std::size_t most_lines = 4;
    constexpr double least_share = 0.02;
    std::map<std::size_t, SourceProfile::Scores> by_line;
    for (const auto& scored : chosen) {
      if (const Listing::Row& row = launch_.source->code->rows[scored.first]; row.place)
        by_line[row.line].push_back(scored);
    }
    std::multimap<double, const SourceProfile::Scores*, std::greater<>> heaviest;
    for (const auto& [line, rows] : by_line) {
      if (weight_of(rows) >= least_share * weight_of(chosen)) heaviest.emplace(weight_of(rows), &rows);
    }
    if (heaviest.size() < 2) return;
    while (heaviest.size() > most_lines) heaviest.erase(std::prev(heaviest.end()));
    const auto& made = launch_.launch->experiments;
    for (const auto& [weight, rows] : heaviest) {
      PlannedExperiment plan = editor_.plan(definition, *rows).value();
      plan.record.is_one_line = true;
      if (std::none_of(made.begin(), made.end(), [&](const Experiment& e) { return e.is_same_as(plan.record); }))
        plans_.push_back(std::move(plan));
    }
  }

  const Report& report_;
  const LaunchReport& launch_;
  KernelEditor editor_;
  std::vector<PlannedExperiment> plans_;
};

bool can_have_experiments(const LaunchReport& launch) {
  constexpr int most_faults = 2;
  const auto& made = launch.launch->experiments;
  return launch.launch->status != Status::skipped && !launch.launch->is_closed() && KernelEditor::has_code(launch) &&
         std::count_if(made.begin(), made.end(), [](const Experiment& e) { return e.has_faulted; }) < most_faults;
}

std::set<const LaunchReport*> chosen_launches(const Report& report, ExperimentChoice choice) {
  constexpr std::size_t most_launches = 32;
  std::multimap<double, const LaunchReport*, std::greater<>> by_gain;
  for (const LaunchReport& launch : report.launches) {
    if (!can_have_experiments(launch) || (choice != ExperimentChoice::all && !report.is_worth_probing(launch)))
      continue;
    const auto value = [&](const char* role) { return launch.for_rules().value(report.role(role)).number; };
    const bool has_much_to_gain =
        value("headroom") >= value("least_speedup") && value("recoverable") >= value("least_gain");
    if (choice == ExperimentChoice::all || !launch.launch->experiments.empty() || !rules_to_test(launch).empty() ||
        (choice == ExperimentChoice::most_to_gain && has_much_to_gain))
      by_gain.emplace(value("recoverable") * static_cast<double>(1 + launch.launch->repeats), &launch);
  }
  std::set<const LaunchReport*> chosen;
  for (const auto& [gain, launch] : by_gain) {
    if (choice != ExperimentChoice::most_to_gain || chosen.size() < most_launches) chosen.insert(launch);
  }
  return chosen;
}

}  // namespace

std::vector<std::vector<PlannedExperiment>> next_experiments(
    const Report& report, ExperimentChoice choice,
    const std::function<std::string_view(const std::string& module)>& cubin_of) {
  std::vector<std::vector<PlannedExperiment>> plans(report.launches.size());
  for (const LaunchReport* launch : chosen_launches(report, choice)) {
    const std::string& module = launch->source->code->function_named(launch->launch->mangled)->module;
    plans[launch->id] = LaunchPlan(report, *launch, cubin_of(module)).make(choice);
  }
  return plans;
}

}  // namespace warpgauge
