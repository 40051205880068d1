#pragma once

#include "analysis/source/source_profile.hpp"

namespace warpgauge {

// An experiment of a capture's, held against the launch's duration.
struct ExperimentResult {
  const Experiment* raw = nullptr;
  const ExperimentDefinition* definition = nullptr;  // null if it was made with definitions that are not loaded
  double unchanged = 0;                              // the launch's duration, in nanoseconds
  std::optional<double> duration;                    // equal to that if the difference is within the noise
  std::optional<Location> location;

  [[nodiscard]] const std::string& title() const { return definition != nullptr ? definition->title : raw->change; }
  [[nodiscard]] double gain() const { return unchanged - duration.value_or(unchanged); }
  [[nodiscard]] double speedup() const { return unchanged / duration.value_or(unchanged); }
  [[nodiscard]] bool is_upper_bound() const {
    return definition != nullptr && definition->fix == ExperimentDefinition::Fix::gains_less;
  }
};
using ExperimentResults = std::vector<ExperimentResult>;

// Each experiment is followed by those on its single lines, the largest gain first.
ExperimentResults experiment_results(const Catalog& catalog, const Launch& launch, const SourceProfile* source,
                                     double duration);

// The experiment on all the instructions that the definition chooses. Null unless it was timed.
const ExperimentResult* result_of(const ExperimentResults& results, std::string_view change);
// The source line that gained most by itself, with those that gained nearly as much. Nothing if no line stands out.
std::optional<Location> costliest_line(const ExperimentResults& results, const ExperimentResult& whole);

}  // namespace warpgauge
