#pragma once

#include "run/measure.hpp"

namespace warpgauge {

// Traces the program, then runs it again to measure one launch of each job (see jobs.hpp) and to record where every
// launch came from. With `no_rerun` it does both in one run, and then idle time and copies are unknown.
Capture trace_and_measure(const Catalog& catalog, const Contents& contents, const Settings& settings,
                          const Strings& command, const SpawnOptions& spawn);

// Sets up `profile` to trace the same run that it measures. The traces are appended to `traces`, and the caller moves
// them into the capture afterwards.
void trace_while_measuring(Profile& profile, const Catalog& catalog, const Contents& contents,
                           std::vector<Trace>& traces);

}  // namespace warpgauge
