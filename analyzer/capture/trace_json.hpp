#pragma once

#include <span>

#include "capture/json_fields.hpp"

namespace warpgauge {

WARPGAUGE_JSON_FIELDS(NvtxRange, domain, name)
WARPGAUGE_JSON_FIELDS(Scope, ranges, profiling)
WARPGAUGE_JSON_FIELDS(KernelShape, mangled, grid, block, dynamic_shared)
WARPGAUGE_JSON_FIELDS(Origin::Frame, module, offset)
WARPGAUGE_JSON_FIELDS(Origin::Fused, operation, file, line)
WARPGAUGE_JSON_FIELDS(Origin, operation, input_shapes, backward, function, file, line, model, module, fused, frames)
WARPGAUGE_JSON_FIELDS(Samples, device, counters, starts, ends, values)
// The caller serialises the events: the capture file stores them as columns, and the collector sends them as raw bytes.
WARPGAUGE_JSON_FIELDS(Trace, process, process_name, rank, disturbed, removed_ns, assumed_waits_ns, uncertain_ns,
                      overhead_marks, hold_ups, names, kernels, scopes, origins, samples)

// Stores the events as one array per field. Start times and correlation IDs are delta-encoded, and end times are stored
// as durations.
Json events_json(std::span<const Event> events);
std::vector<Event> read_events(const Json& columns);

}  // namespace warpgauge
