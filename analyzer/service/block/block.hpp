#pragma once

// Measuring a block of code from inside the program, through the C API. There is no separate launcher process.

#include <condition_variable>
#include <thread>

#include "collect/measurer.hpp"
#include "service/measurement.hpp"

namespace warpgauge {

// Starts tracking the program's CUDA calls, until the process ends. Throws Skip if that is not possible.
void attach();
// NVTX finds a tool only through the variable NVTX_INJECTION64_PATH, which each library reads at its first range. This
// function sets the variable, unless it is set already. A Block calls it only if it needs ranges.
void ask_for_nvtx();
// Implements NVTX's InitializeInjectionNvtx2 entry point.
int attach_to_nvtx(void* get_export_table);

// Measures the launches of all threads until `end` is called. Only one Block may be open at a time, and it must not be
// destroyed before `end` has succeeded.
class Block {
 public:
  enum class Purpose { profile, triage };
  // `empty` supplies the catalog and the contents. `end` returns it with the capture filled in.
  Block(Measurement empty, const Settings& settings, Purpose purpose);

  // Throws if a stream capture is in progress; `end` can then be called again later.
  Measurement end();

 private:
  class Link;

  Measurement measurement_;
  Profile profile_;
  std::vector<Trace> traces_;
  RunHooks hooks_;
  std::shared_ptr<Link> link_;
  std::jthread timer_thread_;  // does the collector's periodic work while the block is open
};

}  // namespace warpgauge
