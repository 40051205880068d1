#pragma once

#include "run/measure.hpp"

namespace warpgauge {

// The counters that a timeline reads.
struct Sampling {
  const Catalog* catalog = nullptr;  // null: none
  std::uint64_t interval_ns = 0;     // 0: it follows the run's length
};

struct Traced {
  Capture capture;
  Strings keys;    // for each of its traces, what names that process in another run
  Strings abrupt;  // the keys of those that ended by _exit or a signal
  bool interrupted = false;
};

// One undisturbed run.
Traced trace(const Selection& selection, const Sampling& sampling, const Strings& command, const SpawnOptions& spawn,
             const Listener& listener);

}  // namespace warpgauge
