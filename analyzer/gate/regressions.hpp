#pragma once

#include "gate/gate.hpp"

namespace warpgauge {

struct Regression {
  GateItem item;  // it fails, or could not be judged
  std::optional<Location> place;
};

// Holds a kernel's counts and time against its entry in a baseline.
std::vector<Regression> regressions_of(const Report& report, const GateConfig& config, const LaunchReport& launch,
                                       const Baseline::Kernel& before, const Baseline::Kernel& now);

}  // namespace warpgauge
