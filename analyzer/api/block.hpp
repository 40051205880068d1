#pragma once

// Measuring inside the program itself: it is its own launcher.

#include <condition_variable>
#include <thread>

#include "collect/measurer.hpp"
#include "run/measure.hpp"

namespace warpgauge {

// Starts to follow the program's CUDA calls, for the rest of its life. Throws Skip if it cannot.
void attach();
// Answers NVTX's InitializeInjectionNvtx2.
int attach_to_nvtx(void* get_export_table);

// Measures the launches of all threads until `end`. There may be one at a time, and it must not be destroyed before it
// has ended. It refers to the catalog and the contents.
class Block {
 public:
  enum class Purpose { profile, triage };
  Block(const Catalog& catalog, const Contents& contents, const Settings& settings, Purpose purpose);

  // Throws while a stream is being captured, and can then be called again.
  Capture end();

 private:
  class Link;

  const Contents& contents_;
  Profile profile_;
  bool wants_samples_;
  std::vector<Trace> traces_;
  RunHooks hooks_;
  std::shared_ptr<Link> link_;
  std::jthread tender_;
};

}  // namespace warpgauge
