#pragma once

#include <functional>

#include "capture/experiment.hpp"

namespace warpgauge {

struct Report;

enum class ExperimentChoice {
  none,
  for_rules,     // only those that decide a warning, for every launch that may have one
  most_to_gain,  // those, and all that suit the kernel, for the launches with the most time above their floor
  all,
};

// For each launch of the report, the experiments to make next. First come those of whole kinds of instructions, and
// then single source lines of the kinds that gained much.
std::vector<std::vector<PlannedExperiment>> next_experiments(
    const Report& report, ExperimentChoice choice,
    const std::function<std::string_view(const std::string& module)>& cubin_of);

}  // namespace warpgauge
