#pragma once

#include "analysis/source/listing.hpp"

namespace warpgauge {

// What the machine code alone shows, as sentences to stand above a listing: the peak of live registers, the roles of
// specialised warps, and warpgroup MMA that is serialised. Empty without a disassembly.
Strings code_notes(const Listing& code);

}  // namespace warpgauge
