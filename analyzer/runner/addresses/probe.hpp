#pragma once

#include "runner/addresses/sanitizer.hpp"
#include "runner/work_run.hpp"

namespace warpgauge {

// Runs the work's one kernel with the hooks, as its plan says, and sends what they saw, or a note on why it failed. If
// the kernel faults or hangs, the process ends after that note.
void probe_addresses(WorkRun& run, const std::string& cubin, const Request& request, Sanitizer& sanitizer, Gpu& gpu,
                     ParentLink& parent);

}  // namespace warpgauge
