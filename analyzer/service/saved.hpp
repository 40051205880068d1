#pragma once

// The operations on saved captures. They need no GPU.

#include "service/measurement.hpp"

namespace warpgauge {

// Several captures as one, with only the selected launches.
Capture load_captures(const Strings& paths, const Selection& selection);

// For a report of their launches.
Measurement load_report(const Strings& paths, const Selection& selection, const ContentChoice& choice,
                        const Listener& listener);
// For a ranking. If the captures have traces, the selection applies to those.
Measurement load_triage(const Strings& paths, const Selection& selection, const ContentChoice& choice,
                        const Listener& listener);
// Throws InputError unless they have traces.
Measurement load_timeline(const Strings& paths, const Selection& selection, const Strings& rule_folders);

}  // namespace warpgauge
