#pragma once

#include "run/measure.hpp"

namespace warpgauge {

// Traces the program, and then runs it again to measure one launch of each job and to find where all came from. With
// `no_rerun` it does both in one run, whose idle time and copies are then unknown.
Capture trace_and_measure(const Catalog& catalog, const Contents& contents, const Settings& settings,
                          const Strings& command, const SpawnOptions& spawn);

// Makes a profile trace the run that it measures. The traces gather in `traces`, and go into its capture afterwards.
void trace_while_measuring(Profile& profile, const Catalog& catalog, const Contents& contents,
                           std::vector<Trace>& traces);

}  // namespace warpgauge
