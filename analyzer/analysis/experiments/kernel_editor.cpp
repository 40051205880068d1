#include "analysis/experiments/kernel_editor.hpp"

#include <cmath>
#include <numeric>

#include "sass/ptx.hpp"

namespace warpgauge {
namespace {

// Arguments with equal pointers are one array.
std::vector<ArgumentMask> arrays_in(const Launch& launch) {
  std::map<std::pair<std::uint32_t, std::uint64_t>, ArgumentMask> by_address;
  for (const ArgumentPointer& pointer : launch.pointers)
    by_address[{pointer.allocation, pointer.bytes}].set(argument_bit(pointer.offset));
  std::vector<ArgumentMask> arrays;
  arrays.reserve(by_address.size());
  for (const auto& entry : by_address) arrays.push_back(entry.second);
  return arrays;
}

}  // namespace

double weight_of(const SourceProfile::Scores& rows) {
  return std::accumulate(rows.begin(), rows.end(), 0.0, [](double sum, const auto& row) { return sum + row.second; });
}

bool KernelEditor::has_code(const LaunchReport& launch) {
  return launch.source && launch.source->has_counts && launch.source->code->has_text &&
         launch.source->code->function_named(launch.launch->mangled) != nullptr;
}

KernelEditor::KernelEditor(const LaunchReport& launch, std::string_view cubin)
    : launch_(launch),
      cubin_(cubin),
      kernel_(*launch.source->code->function_named(launch.launch->mangled)),
      analysed_(launch.source->code->analysed(kernel_)) {
  if (!is_encoding_confirmed(kernel_, analysed_.code, cubin_.functions.at(kernel_.name).code)) return;
  std::vector<EditSafety::Count> counts;
  for (std::size_t i = 0; i < analysed_.code.size(); ++i) {
    const Activity& activity = launch.source->at_row(analysed_.first_row + i);
    counts.push_back({activity.executed, activity.threads});
  }
  safety_.emplace(kernel_, analysed_.code, analysed_.purposes, std::move(counts), arrays_in(*launch.launch));
}

std::optional<PlannedExperiment> KernelEditor::plan(const ExperimentDefinition& definition,
                                                    const SourceProfile::Scores& chosen) {
  using Change = ExperimentDefinition::Change;
  PlannedExperiment plan{{definition.id}, kernel_.module};
  switch (definition.change) {
    case Change::remove: edit(Edit::remove, chosen, plan); break;
    case Change::broadcast: edit(Edit::broadcast, chosen, plan); break;
    case Change::warm_l2: plan.warms_l2 = true; break;
    case Change::recompile:
      plan.ptx = recompiled(definition);
      if (plan.ptx.empty()) return std::nullopt;
      break;
    case Change::carve_out: {
      const Value share = launch_.for_rules().evaluate(definition.carveout);
      if (!share.present()) return std::nullopt;
      plan.carveout = static_cast<int>(std::ceil(100 * std::clamp(share.number, 0.0, 1.0)));
    }
  }
  return plan;
}

void KernelEditor::edit(Edit change, const SourceProfile::Scores& chosen, PlannedExperiment& plan) {
  // A few instructions may stay, such as the load of a loop's bound.
  constexpr double least_share = 0.9;
  std::map<std::size_t, double> weights;
  std::vector<std::size_t> indices;
  for (const auto& [row, weight] : chosen) {
    if (launch_.source->code->rows[row].function == &kernel_)
      weights[indices.emplace_back(row - analysed_.first_row)] = weight;
  }
  const Edits edits = safety_ ? safety_->safe_edits(indices, change) : Edits();
  std::erase_if(weights,
                [&](const auto& entry) { return !edits.contains(entry.first) || edits.at(entry.first) != change; });
  if (weight_of({weights.begin(), weights.end()}) < least_share * weight_of(chosen)) {
    plan.record.problem = safety_ ? "Addresses, branches or waits depend on it."
                                  : concat("The encoding of ", kernel_.arch, " could not be confirmed.");
  } else {
    plan.patches = patches_for(edits, kernel_, analysed_.code, cubin_.functions.at(kernel_.name).code);
  }
  for (const std::size_t i : indices) {
    if (!plan.record.problem.empty() || weights.contains(i))
      plan.record.offsets.push_back(kernel_.instructions[i].offset);
  }
}

std::string KernelEditor::recompiled(const ExperimentDefinition& definition) const {
  constexpr double most_registers = 255;
  std::optional<unsigned> registers;
  if (!definition.registers.empty()) {
    const Value limit = launch_.for_rules().evaluate(definition.registers);
    if (!limit.present() || limit.number < 1) return "";
    registers = static_cast<unsigned>(std::min(limit.number, most_registers));
  }
  const std::string original = ptx_of(cubin_, kernel_.name, registers);
  std::string ptx = original;
  for (const auto& [from, to] : definition.replacements) ptx = replace_all(std::move(ptx), from, to);
  return registers || ptx != original ? ptx : "";
}

}  // namespace warpgauge
