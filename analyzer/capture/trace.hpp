#pragma once

// The trace of one process: its GPU work, API calls and NVTX ranges. Times are nanoseconds on one clock.

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "capture/nvtx_filter.hpp"

namespace warpgauge {

using Dim3 = std::array<std::uint32_t, 3>;

// A kernel and its launch configuration. This key is the same in every run of the program.
struct KernelShape {
  std::string mangled;
  Dim3 grid{1, 1, 1}, block{1, 1, 1};
  std::uint64_t dynamic_shared = 0;
  auto operator<=>(const KernelShape&) const = default;
};

// Where in the program a launch came from. Any part may be unknown.
struct Origin {
  struct Frame {
    std::string module;
    std::uint64_t offset = 0;
    auto operator<=>(const Frame&) const = default;
  };
  struct Fused {
    std::string operation, file;
    std::uint32_t line = 0;
    auto operator<=>(const Fused&) const = default;
  };
  std::string operation, input_shapes;  // of the PyTorch operator
  std::string backward;                 // the autograd node; `file` and `line` then refer to its forward operation
  std::string function, file;
  std::uint32_t line = 0;
  // The class of the outermost nn.Module, and the innermost one's path in it, as named_modules() gives it. A module
  // that has no name is its class in parentheses.
  std::string model, module;
  std::vector<Fused> fused;   // the operators that torch.compile has made the launch from, in order
  std::vector<Frame> frames;  // return addresses, innermost first; the launcher resolves them into the fields above
  auto operator<=>(const Origin&) const = default;
};

// The state at the time of an API call that the launch filters depend on.
struct Scope {
  OpenRanges ranges;
  bool profiling = false;  // between cudaProfilerStart and cudaProfilerStop
  auto operator<=>(const Scope&) const = default;
};

enum class EventKind : std::uint8_t { kernel, copy, memset, call, range };
inline const Strings event_kind_names{"kernel", "copy", "memset", "call", "range"};

enum class CopyDirection : std::uint8_t { none, to_device, to_host, within_host, within_device, between_devices };
inline const char* name_of(CopyDirection direction) {
  constexpr std::array names{"",
                             "copy host to device",
                             "copy device to host",
                             "copy host to host",
                             "copy device to device",
                             "copy between devices"};
  return names.at(static_cast<std::size_t>(direction));
}

inline bool is_transfer_call(std::string_view call) {
  return call.starts_with("cuMemcpy") || call.starts_with("cuMemset");
}

inline bool may_wait_for_gpu(std::string_view call) {
  return has_text(call, "Synchronize") || call.starts_with("cuMemcpy") || call == "cuMemFree";
}

struct Event {
  std::uint64_t start = 0, end = 0;
  std::uint64_t bytes = 0;
  std::uint32_t subject = 0;  // index into the kernels for a kernel, and otherwise into the names
  std::uint32_t track = 0;    // the stream of GPU work, or the thread of a call or range
  std::uint32_t call = 0;     // the correlation ID, shared by an API call and the GPU work that it enqueued
  std::uint32_t scope = 0;    // index into the scopes; the scope of a range includes that range
  std::uint32_t origin = 0;   // for a kernel, its index into the origins plus one; 0 if unknown
  std::uint16_t device = 0;
  EventKind kind = EventKind::kernel;
  bool pageable = false;  // a copy to or from pageable host memory
  CopyDirection direction = CopyDirection::none;

  [[nodiscard]] bool copies_host_memory() const {
    return direction == CopyDirection::to_device || direction == CopyDirection::to_host ||
           direction == CopyDirection::within_host;
  }
  [[nodiscard]] bool is_on_gpu() const { return kind < EventKind::call; }
};

// Counters of a whole device, read every few microseconds.
struct Samples {
  std::uint32_t device = 0;
  Strings counters;
  std::vector<std::uint64_t> starts, ends;  // in order; samples were lost where a gap is half a sample or more
  std::vector<float> values;                // for each sample, one value per counter
};

struct Trace {
  std::int64_t process = 0;
  std::string process_name, rank;
  // Kernels were replayed during this trace, and the gaps between them are the profiler's overhead. Only releases
  // before 0.7.0 made such traces.
  bool disturbed = false;
  // The profiler's overhead that was taken out of the times; see run/overhead/removal.hpp.
  std::uint64_t removed_ns = 0;
  // The part of that which is only assumed: pauses that were taken for waits for ranks that no trace shows.
  std::uint64_t assumed_waits_ns = 0;
  // How far the host's times may be off in all, where no warm-up showed how much finding origins slows the program.
  std::uint64_t uncertain_ns = 0;
  // Until it is taken out: the overhead so far at certain times, and the starts and ends of its long stretches.
  std::vector<std::pair<std::uint64_t, std::uint64_t>> overhead_marks, hold_ups;

  Strings names;
  std::vector<KernelShape> kernels;
  std::vector<Scope> scopes;
  std::vector<Origin> origins;
  std::vector<Event> events;  // in no order
  std::vector<Samples> samples;

  // Appends a later part of the same trace. The part's tables continue where this trace's tables end.
  void extend(Trace part);
  // Throws std::invalid_argument if an index is out of range, or if an event or sample ends before it starts.
  void check() const;
};

}  // namespace warpgauge
