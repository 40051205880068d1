#pragma once

#include <functional>
#include <unordered_map>
#include <vector>

#include "capture/capture.hpp"

namespace warpgauge {

// A kernel, copy or memset inside the selected NVTX ranges.
struct Work {
  const Trace* trace = nullptr;
  const Event* event = nullptr;
  const Event* call = nullptr;  // the API call that enqueued the work; null if unknown
  // With programmatic dependent launch, a kernel starts early and waits for its predecessor. Its own time is therefore
  // counted from the predecessor's end.
  std::uint64_t start = 0;
  // The number of earlier launches in the selected ranges that had the same kernel and shape (`like_before`), or the
  // same function name (`named_before`).
  std::uint32_t like_before = 0, named_before = 0;
  bool chosen = true;       // passes the name filters; work that does not still counts as GPU time
  bool follows = false;     // the gap since the previous work also lies inside the selected ranges
  bool starts_up = false;   // the first launch of this kernel, or work before the process's first kernel
  bool overlapped = false;  // other work ran on the device for over a tenth of this work's time

  [[nodiscard]] double duration() const { return static_cast<double>(event->end - start); }
  [[nodiscard]] bool is_kernel() const { return event->kind == EventKind::kernel; }
  [[nodiscard]] const KernelShape& shape() const { return trace->kernels[event->subject]; }
  // The name of the kernel (mangled), copy or memset.
  [[nodiscard]] const std::string& name() const { return is_kernel() ? shape().mangled : trace->names[event->subject]; }
  [[nodiscard]] const Origin* origin() const {
    return event->origin > 0 ? &trace->origins[event->origin - 1] : nullptr;
  }
};

// What one process did on one device.
struct DeviceWork {
  const Trace* trace = nullptr;
  std::uint32_t device = 0;
  std::vector<Work> work;  // sorted by start time; never empty
};

// Maps each correlation ID to the driver call that enqueued the work. One runtime call can make several driver calls
// with the same ID, such as a module load and a launch.
std::unordered_map<std::uint32_t, const Event*> calls_by_number(const Trace& trace);

// The work that the selection admits, by process and device. The result points into `traces`.
std::vector<DeviceWork> chosen_work(const std::vector<Trace>& traces, const Selection& selection);

// An interval during which the set of running kernels and copies does not change.
struct Stretch {
  std::uint64_t start = 0, end = 0;
  int kernels = 0, copies = 0;
  const Work* work = nullptr;  // the work that started last; in a gap, the work that starts next

  [[nodiscard]] double duration() const { return static_cast<double>(end - start); }
  [[nodiscard]] bool is_gap() const { return kernels + copies == 0; }
};
// Visits the intervals in time order, skipping gaps that extend outside the selected ranges.
void for_each_stretch(const DeviceWork& device, const std::function<void(const Stretch&)>& visit);

}  // namespace warpgauge
