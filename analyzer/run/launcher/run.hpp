#pragma once

#include "base/process.hpp"
#include "run/launcher/recorder.hpp"

namespace warpgauge {

// Runs the program once with the collector injected, and serves its processes until they have all ended.
RunResult run_program(const Strings& command, SpawnOptions options, const Path& collector, bool nvtx,
                      const RunHooks& hooks);

}  // namespace warpgauge
