#pragma once

#include "capture/capture.hpp"

namespace warpgauge {

// A capture can name one long text or table from many launches, which no limit on its records catches. Throws
// InputError.
void refuse_if_it_expands_too_far(const Capture& capture);

// For what that does not foresee: from here on the process may use memory and time in proportion to the captures that
// it has read, and exits with 2 beyond that.
void limit_cost_of(const Capture& capture);

}  // namespace warpgauge
