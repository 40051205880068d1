#pragma once

#include "analysis/program/gpu_work.hpp"

namespace warpgauge {

// Which kernels and copies ran, and how they filled the GPU's time.
struct TimelineSummary {
  struct Row {
    std::string name;  // mangled, for a kernel
    std::uint64_t calls = 0;
    double total = 0, shortest = 0, longest = 0;  // nanoseconds
    double waiting = 0;                           // of dependent launches; not a part of those
    double bytes = 0;
    double share = 0;  // of the time of all kernels and copies
  };

  explicit TimelineSummary(const std::vector<DeviceWork>& devices);

  std::vector<Row> kernels, copies;  // the longest first
  double span = 0;                   // from the first activity to the last, summed over devices and processes
  double idle_share = 0;
  double copy_overlap = 0;    // of the copies' time, the share during which a kernel ran too
  double stream_overlap = 0;  // of the busy time, the share during which several things ran
  bool overhead_bound = false;
};

}  // namespace warpgauge
