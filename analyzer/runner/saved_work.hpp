#pragma once

// Obeying a running program that has handed launches over.

#include "runner/work_run.hpp"

namespace warpgauge {

// Both throw NeedsNewProcess, or DeviceError after a fault.
void measure_work(const message::MeasureWork& command, Gpu& gpu, Measuring& measuring, Cubins& cubins,
                  ParentLink& parent);
// It leaves the counters alone, and so needs none of their slow set-up.
void experiment_on_work(const message::MeasureWork& command, Gpu& gpu, Measuring& measuring, Cubins& cubins,
                        ParentLink& parent);

}  // namespace warpgauge
