#pragma once

#include "gate/gate.hpp"

namespace warpgauge {

struct Regression {
  GateItem item;  // its state is `fails` or `unmeasured`
  std::optional<Location> place;
};

// Compares a kernel's counts and time with its baseline entry.
std::vector<Regression> regressions_of(const Report& report, const GateConfig& config, const LaunchReport& launch,
                                       const Baseline::Kernel& before, const Baseline::Kernel& now);

}  // namespace warpgauge
