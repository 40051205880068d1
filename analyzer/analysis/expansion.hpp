#pragma once

#include "capture/capture.hpp"

namespace warpgauge {

// Launches refer to names, tables and code, so a small capture can stand for a huge report. This estimates, in time
// linear in the capture, how many bytes its analysis goes through. It may stop counting once it has passed `enough`.
double expanded_bytes(const Capture& capture, double enough);

}  // namespace warpgauge
