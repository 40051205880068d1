#pragma once

#include "analysis/program/gpu_work.hpp"

namespace warpgauge {

// Which kernels and copies ran, and how they filled the GPU's time.
struct TimelineSummary {
  struct Row {
    std::string name;  // mangled, for a kernel
    std::uint64_t calls = 0;
    double total = 0, shortest = 0, longest = 0;  // nanoseconds
    double waiting = 0;  // the time that dependent launches waited; not included in the times above
    double bytes = 0;
    double share = 0;  // as a fraction of the time of all kernels and copies
  };

  explicit TimelineSummary(const std::vector<DeviceWork>& devices);

  std::vector<Row> kernels, copies;  // the longest first
  double span = 0;                   // from the first activity to the last, summed over devices and processes
  double idle_share = 0;
  double copy_overlap = 0;    // the fraction of copy time during which a kernel also ran
  double stream_overlap = 0;  // the fraction of busy time during which several kernels or copies ran
  bool overhead_bound = false;
};

}  // namespace warpgauge
