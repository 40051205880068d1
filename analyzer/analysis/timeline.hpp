#pragma once

#include <functional>
#include <string>
#include <vector>

#include "capture/messages.hpp"

namespace warpgauge {

// Which kernels and copies ran, and how they filled the GPU's time.
struct TimelineSummary {
  struct Row {
    std::string name;  // mangled, for a kernel
    std::uint64_t calls = 0;
    double total = 0, shortest = 0, longest = 0;  // nanoseconds
    double bytes = 0;
    double share = 0;  // of the time of all kernels and copies
  };

  // `keep` chooses the kernels to list; all of them count for the GPU's time.
  TimelineSummary(const std::vector<message::Timeline>& timelines, const std::function<bool(const std::string&)>& keep);

  std::vector<Row> kernels, copies;  // the longest first
  double span = 0;                   // from the first activity to the last, summed over devices
  double idle_share = 0;
  double copy_overlap = 0;    // of the copies' time, the share during which a kernel ran too
  double stream_overlap = 0;  // of the busy time, the share during which several things ran
  bool overhead_bound = false;
};

}  // namespace warpgauge
