#pragma once

#include "gate/baseline.hpp"
#include "gate/config.hpp"

namespace warpgauge {

struct BaselineUpdate {
  const KernelPattern* only = nullptr;  // the kernels to write; null: all
  // Remove the entries of kernels that this run did not launch. Set this only if the run measured everything.
  bool drops_vanished = false;
  // Another run has written the file since this one began, so an entry that this run lacks may be that run's.
  bool is_concurrent = false;
};

// Returns `earlier` updated with the kernels of this run. Throws InputError if `update.only` matches no kernel.
Baseline updated(const Baseline* earlier, const Report& report, const GateConfig& config, const BaselineUpdate& update);

}  // namespace warpgauge
