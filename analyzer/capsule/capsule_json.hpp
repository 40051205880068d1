#pragma once

#include "capsule/capsule.hpp"
#include "capture/trace_json.hpp"

namespace warpgauge {

WARPGAUGE_JSON_FIELDS(ByteRange, base, size)
WARPGAUGE_JSON_FIELDS(SavedCall::Global, name, memory)
WARPGAUGE_JSON_FIELDS(SavedCall::Attribute, id, value)
WARPGAUGE_JSON_FIELDS(SavedCall, shape, arguments, parameters, launch_attributes, function_attributes, limits, globals)
WARPGAUGE_JSON_FIELDS(Capsule::Piece, memory, before, after)
WARPGAUGE_JSON_FIELDS(Capsule, tool_version, device, compute_capability, command, shape, settings, library, cubin,
                      arguments, parameters, pointers, launch_attributes, function_attributes, limits, globals,
                      allocations, pinned, pieces, left_out, sources, varies)

}  // namespace warpgauge
