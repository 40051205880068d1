#pragma once

// A process that waits on the host for another, as at a barrier of MPI or Gloo, also waits for that one's measurements.

#include "run/overhead/host_calls.hpp"

namespace warpgauge {

// The other processes of a job.
struct Peers {
  std::vector<HoldUps> seen;
  bool has_unseen = false;  // ranks on another host, or under a warpgauge of their own
};

// Adds those waits to the calls' `uncounted`, and takes off it the waits that this process's own measurements hid.
// Sets the trace's `assumed_waits_ns`. Call `estimate_slowdown` first.
void estimate_waits_for_peers(std::vector<HostCall>& calls, Trace& trace, const Selection& selection,
                              const CountedOverhead& counted, const Peers& peers);

}  // namespace warpgauge
