#pragma once

#include <functional>
#include <vector>

#include "capture/capture.hpp"

namespace warpgauge {

// A kernel, copy or memset inside the chosen ranges.
struct Work {
  const Trace* trace = nullptr;
  const Event* event = nullptr;
  const Event* call = nullptr;  // null if it is unknown
  // A dependent launch begins early and waits for the kernel before it, so its own time starts at that one's end.
  std::uint64_t start = 0;
  // Earlier launches in the chosen ranges: of the same kernel and shape, and of any kernel of the same function name.
  std::uint32_t like_before = 0, named_before = 0;
  bool chosen = true;       // by name; all work counts for the GPU's time
  bool follows = false;     // the time since the work before it is inside the chosen ranges too
  bool starts_up = false;   // the process had not yet run this kernel, or any
  bool overlapped = false;  // other work ran on its device for much of its time

  [[nodiscard]] double duration() const { return static_cast<double>(event->end - start); }
  [[nodiscard]] bool is_kernel() const { return event->kind == EventKind::kernel; }
  [[nodiscard]] const KernelShape& shape() const { return trace->kernels[event->subject]; }
  // A kernel's is mangled.
  [[nodiscard]] const std::string& name() const { return is_kernel() ? shape().mangled : trace->names[event->subject]; }
  [[nodiscard]] const Origin* origin() const {
    return event->origin > 0 ? &trace->origins[event->origin - 1] : nullptr;
  }
};

// What one process did on one device.
struct DeviceWork {
  const Trace* trace = nullptr;
  std::uint32_t device = 0;
  std::vector<Work> work;  // by start; not empty
};

// It refers to the traces.
std::vector<DeviceWork> chosen_work(const std::vector<Trace>& traces, const Selection& selection);

// A time in which the same work was running.
struct Stretch {
  std::uint64_t start = 0, end = 0;
  int kernels = 0, copies = 0;
  const Work* work = nullptr;  // the last to start; in a gap, the next

  [[nodiscard]] double duration() const { return static_cast<double>(end - start); }
  [[nodiscard]] bool is_gap() const { return kernels + copies == 0; }
};
// In order, without the gaps that leave the chosen ranges.
void for_each_stretch(const DeviceWork& device, const std::function<void(const Stretch&)>& visit);

}  // namespace warpgauge
