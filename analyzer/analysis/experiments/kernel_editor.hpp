#pragma once

#include "analysis/kernel/report.hpp"
#include "sass/cubin.hpp"
#include "sass/edit_safety.hpp"

namespace warpgauge {

double weight_of(const SourceProfile::Scores& rows);

// Turns an experiment's definition into a change of one launch's code. The arguments must outlive this object.
class KernelEditor {
 public:
  // Whether the launch has the disassembly and the instruction counts that this class needs.
  static bool has_code(const LaunchReport& launch);
  KernelEditor(const LaunchReport& launch, std::string_view cubin);

  // `chosen` are the instructions to change, with their weights. Nothing if the experiment would change nothing.
  std::optional<PlannedExperiment> plan(const ExperimentDefinition& definition, const SourceProfile::Scores& chosen);

 private:
  void edit(Edit change, const SourceProfile::Scores& chosen, PlannedExperiment& plan);
  [[nodiscard]] std::string recompiled(const ExperimentDefinition& definition) const;

  const LaunchReport& launch_;
  Cubin cubin_;
  const FunctionCode& kernel_;
  Listing::Analysed analysed_;
  std::optional<EditSafety> safety_;  // none if the encoding is not confirmed
};

}  // namespace warpgauge
