#pragma once

// The allocations that a program made before it was followed. The driver lists none, but says of any address whether it
// lies in one.

#include "collect/cupti/tracking/process_state.hpp"

namespace warpgauge {

// Probes the address ranges that the driver may have reserved, at the places where an allocation mostly starts. A small
// one can lie anywhere, so what is left goes to `process.unprobed`, for pointers into it to be looked for.
void adopt_earlier_memory(ProcessState& process);
// Both are sorted.
std::vector<Span> without(const std::vector<Span>& spans, const std::vector<Span>& holes);
// Probes the surroundings of an address, and removes them from `process.unprobed`. `is_ours` recognises our own
// buffers.
void adopt_around(ProcessState& process, Address address, const std::function<bool(Address)>& is_ours);
bool is_unknown_allocation(const ProcessState& process, Address address);

}  // namespace warpgauge
