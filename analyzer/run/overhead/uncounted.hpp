#pragma once

// The overhead where no clock of ours runs. docs/performance.md says how well these estimates hold.

#include "run/overhead/host_calls.hpp"

namespace warpgauge {

// More than this, before or in one call, is the program's own delay.
inline constexpr Nanoseconds most_uncounted = 1'100'000;

// The median time of a launch's call, with tracing.
Nanoseconds usual_launch_time(const std::vector<HostCall>& calls);

// What CUPTI's tracing has added to a call of this name, and to the program's code around it.
Nanoseconds cost_of_tracing(const HostCall& call, std::string_view name, Nanoseconds usual_launch);

// Measuring and recording origins evict the program's own code from the CPU's caches. This sets each call's `uncounted`
// and `in_warm_up`, and the trace's `uncertain_ns`.
void estimate_slowdown(std::vector<HostCall>& calls, Trace& trace, const Selection& selection,
                       const CountedOverhead& counted, Nanoseconds usual_launch);

// A kernel of NCCL or NVSHMEM runs until the other ranks arrive, and they are being measured too. This sets each call's
// `waits_for_ranks`, from `in_warm_up` or else from the median of the kernel's launches.
void estimate_waits_for_ranks(std::vector<HostCall>& calls, const Trace& trace, const Selection& selection);

}  // namespace warpgauge
