#pragma once

// The operations on saved captures. They need no GPU.

#include "service/measurement.hpp"

namespace warpgauge {

// Merges several captures into one, keeping only the selected launches.
Capture load_captures(const Strings& paths, const Selection& selection);

// Loads captures for a report on each launch.
Measurement load_report(const Strings& paths, const Selection& selection, const ContentChoice& choice,
                        const Listener& listener);
// Loads captures for a ranking. If they have traces, the selection applies to the traces.
Measurement load_triage(const Strings& paths, const Selection& selection, const ContentChoice& choice,
                        const Listener& listener);
// Loads captures for a timeline. Throws InputError unless they have traces.
Measurement load_timeline(const Strings& paths, const Selection& selection, const Strings& rule_folders);

}  // namespace warpgauge
