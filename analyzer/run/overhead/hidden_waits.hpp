#pragma once

#include "run/overhead/host_calls.hpp"

namespace warpgauge {

// A data loader's workers run on while the program is held up, so the next few batches are there at once. This puts the
// usual wait back before their uploads, through each call's `uncounted`.
void restore_hidden_waits(std::vector<HostCall>& calls, const CountedOverhead& counted);

}  // namespace warpgauge
