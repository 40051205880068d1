#pragma once

// What is checked before a program starts.

#include "definitions/catalog.hpp"

namespace warpgauge {

// A file that is installed beside the program, in lib/warpgauge.
Path private_file(const std::string& name);

// Throws if the program is missing (InputError) or there is no GPU (MeasureError). A name that is not found may be a
// slip for one of the `other_words`.
void require_runnable(const Strings& command, const Path& folder, const Strings& other_words);

// The chip is not known before the program starts, but a counter that no chip has is surely a mistake.
void require_known_counters(const Catalog& catalog, Strings counters);

// Throws MeasureError if this build cannot see NVTX ranges.
void require_nvtx();

}  // namespace warpgauge
