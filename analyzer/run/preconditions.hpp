#pragma once

// What is checked before a program starts.

#include "definitions/catalog.hpp"

namespace warpgauge {

// The path of a file in the installation's lib/warpgauge folder. Throws MeasureError if it is missing.
Path private_file(const std::string& name);

// Throws if the program is missing (InputError) or there is no GPU (MeasureError). If the program's name resembles one
// of `suggestions`, the message suggests that word.
void require_runnable(const Strings& command, const Path& folder, const Strings& suggestions);

// Throws InputError for a counter that no chip has. The actual chip is not known until the program starts.
void require_known_counters(const Catalog& catalog, Strings counters);

// Throws MeasureError if this build cannot see NVTX ranges.
void require_nvtx();

}  // namespace warpgauge
