#pragma once

// The collector inside the program, as inject/ sees it. No NVIDIA header is included here.

#include <memory>

#include "capture/request.hpp"
#include "replay/measurer.hpp"
#include "replay/nvtx_ranges.hpp"

namespace warpgauge {

class Collector {
 public:
  virtual ~Collector() = default;
  // Called every few dozen milliseconds, from a thread of its own.
  virtual void tend() = 0;
  // Called when the program exits, perhaps more than once.
  virtual void finish() = 0;
};

// Both throw DeviceError if CUPTI cannot be had. `finish_at_exit` has `finish` called before the exit handlers that
// are registered so far.
std::unique_ptr<Collector> start_launch_collector(const Request& request, Reporter& reporter, const NvtxRanges& ranges,
                                                  void (*finish_at_exit)());
std::unique_ptr<Collector> start_timeline_collector(Reporter& reporter);

// Answers NVTX's InitializeInjectionNvtx2.
int connect_nvtx(void* get_export_table, NvtxRanges& ranges);

}  // namespace warpgauge
