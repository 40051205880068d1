#pragma once

#include <span>

#include "capture/capture.hpp"
#include "definitions/catalog.hpp"
#include "sass/decoded.hpp"

namespace warpgauge {

// The table that CUPTI's SASS metrics would have given, from the address probe's visits and accesses.
InstructionTable probed_counts(const Catalog& catalog, const Addresses& addresses, const FunctionCode& kernel,
                               std::span<const Decoded> code);

}  // namespace warpgauge
