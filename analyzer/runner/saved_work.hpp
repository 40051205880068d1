#pragma once

// Measuring what a running program has handed over.

#include "runner/link.hpp"
#include "runner/measuring.hpp"

namespace warpgauge {

// The program's cubins, by their identity. Each is loaded when it is first used, and stays so.
struct Cubins {
  std::map<std::string, std::string> waiting;
  std::map<std::string, Module> loaded;
};

// Throws NeedsNewProcess, or DeviceError after a fault.
void measure_work(const message::MeasureWork& command, Gpu& gpu, Measuring& measuring, Cubins& cubins,
                  ParentLink& parent);

}  // namespace warpgauge
