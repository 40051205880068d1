#pragma once

#include "capture/capture.hpp"
#include "capture/selection.hpp"

namespace warpgauge {

// Keeps the launches that the selection would have chosen in a live run. If the capture lacks the data that a filter
// needs, a problem is added to it.
void keep_selected(Capture& capture, const Selection& selection);

// Applies the selection to the capture's traces. Each kind of filter that is given replaces the recorded one of that
// kind.
void choose_in_traces(Capture& capture, const Selection& selection);
// Adds a problem to the capture if no kernel in its traces passes the filters.
void explain_empty_traces(Capture& capture);

}  // namespace warpgauge
