#pragma once

#include "runner/work_run.hpp"

namespace warpgauge {

// Times the run's one kernel with each of its step's experiments, and with those that the launcher asks for next. If
// one faults or hangs, that is reported, and the process ends.
void run_experiments(WorkRun& run, const std::string& cubin, const Request& request, Gpu& gpu, ParentLink& parent);

}  // namespace warpgauge
