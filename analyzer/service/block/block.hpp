#pragma once

// Measuring inside the program itself: it is its own launcher.

#include <condition_variable>
#include <thread>

#include "collect/measurer.hpp"
#include "service/measurement.hpp"

namespace warpgauge {

// Starts to follow the program's CUDA calls, for the rest of its life. Throws Skip if it cannot.
void attach();
// NVTX finds a tool only through the variable NVTX_INJECTION64_PATH, which each library reads at its first range. So
// this sets that variable, unless it is set. A block calls this only if it needs ranges.
void ask_for_nvtx();
// Answers NVTX's InitializeInjectionNvtx2.
int attach_to_nvtx(void* get_export_table);

// Measures the launches of all threads until `end`. There may be one at a time, and it must not be destroyed before it
// has ended.
class Block {
 public:
  enum class Purpose { profile, triage };
  // `empty` has the definitions and the contents, and gets its capture from `end`.
  Block(Measurement empty, const Settings& settings, Purpose purpose);

  // Throws while a stream is being captured, and can then be called again.
  Measurement end();

 private:
  class Link;

  Measurement measurement_;
  Profile profile_;
  bool wants_samples_;
  std::vector<Trace> traces_;
  RunHooks hooks_;
  std::shared_ptr<Link> link_;
  std::jthread tender_;
};

}  // namespace warpgauge
