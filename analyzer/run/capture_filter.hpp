#pragma once

#include "capture/capture.hpp"
#include "capture/selection.hpp"

namespace warpgauge {

// Keeps the launches that the selection would have chosen. What the capture cannot tell is added to its problems.
void keep_selected(Capture& capture, const Selection& selection);

// Lets each kind of filter that is given replace that which its traces were recorded with.
void choose_in_traces(Capture& capture, const Selection& selection);
// Adds a problem if no kernel of its traces is chosen.
void explain_empty_traces(Capture& capture);

}  // namespace warpgauge
