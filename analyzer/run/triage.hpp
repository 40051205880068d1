#pragma once

#include "run/measure.hpp"

namespace warpgauge {

// Traces the program, measures one launch of each kind, and records where every launch came from. The overhead is then
// taken out of the trace. With `rerun`, the trace has a run to itself, and a second run measures one launch of each job
// (see jobs.hpp).
Capture trace_and_measure(const Catalog& catalog, const Contents& contents, const Settings& settings,
                          const Strings& command, const SpawnOptions& spawn);

// Sets up `profile` to trace the same run that it measures. The traces are appended to `traces`, and the caller moves
// them into the capture afterwards.
void trace_while_measuring(Profile& profile, const Catalog& catalog, const Contents& contents,
                           std::vector<Trace>& traces);

}  // namespace warpgauge
