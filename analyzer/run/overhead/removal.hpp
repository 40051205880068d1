#pragma once

#include "run/overhead/peer_waits.hpp"
#include "run/overhead/uncounted.hpp"

namespace warpgauge {

// Gives the events of a trace that was taken while measuring the times that they would have had without the profiler.
// docs/triage.md describes the method. Kernels and copies keep their durations, unless they wait for other ranks.
// `sms` is the number of SMs of a GPU.
void remove_overhead(Trace& trace, const Selection& selection, std::uint64_t sms, const Peers& peers);

}  // namespace warpgauge
