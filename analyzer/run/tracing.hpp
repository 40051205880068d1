#pragma once

#include "run/measure.hpp"

namespace warpgauge {

// The counters that a timeline reads.
struct Sampling {
  const Catalog* catalog = nullptr;  // null: sample no counters
  std::uint64_t interval_ns = 0;     // 0: the interval grows with the length of the run
};

struct Traced {
  Capture capture;
  Strings keys;    // for each trace, a key that identifies the same process in another run
  Strings abrupt;  // the keys of the processes that ended by _exit or a signal
  bool interrupted = false;
};

// Runs the program once and traces it, without replaying any kernel.
Traced trace(const Selection& selection, const Sampling& sampling, const Strings& command, const SpawnOptions& spawn,
             const Listener& listener);

}  // namespace warpgauge
