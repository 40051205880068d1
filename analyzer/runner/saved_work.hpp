#pragma once

// Obeying a running program that has handed launches over.

#include "runner/work_run.hpp"

namespace warpgauge {

// Both throw NeedsNewProcess, or DeviceError after a fault.
void measure_work(const message::MeasureWork& command, Gpu& gpu, Measuring& measuring, Cubins& cubins,
                  ParentLink& parent);
// For experiments and the address probe. It leaves the counters alone, and so needs none of their slow set-up.
using Study = std::function<void(WorkRun& run, const std::string& cubin)>;
void study_work(const message::MeasureWork& command, Gpu& gpu, Measuring& measuring, Cubins& cubins, ParentLink& parent,
                const Study& study);

}  // namespace warpgauge
