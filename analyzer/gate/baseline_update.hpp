#pragma once

#include "gate/baseline.hpp"
#include "gate/config.hpp"

namespace warpgauge {

struct BaselineUpdate {
  const KernelPattern* only = nullptr;  // the kernels to write; null: all
  // Only a run that saw everything may drop the entries that it did not meet.
  bool drops_vanished = false;
  // Another run has written the file since this one began, so an entry that this run lacks may be that run's.
  bool is_concurrent = false;
};

// `earlier` with the kernels of this run. Throws InputError if `only` names none.
Baseline updated(const Baseline* earlier, const Report& report, const GateConfig& config, const BaselineUpdate& update);

}  // namespace warpgauge
