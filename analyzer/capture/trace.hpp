#pragma once

// What one process did while it ran undisturbed. Times are nanoseconds on one clock.

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "capture/nvtx_filter.hpp"

namespace warpgauge {

using Dim3 = std::array<std::uint32_t, 3>;

// Tells a launch's kind in any run of the program.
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
  std::string operation, input_shapes;  // PyTorch's
  std::string backward;                 // autograd's node; the line is then that of its forward operation
  std::string function, file;
  std::uint32_t line = 0;
  std::vector<Frame> frames;  // return addresses, innermost first, until the launcher has turned them into the above
  auto operator<=>(const Origin&) const = default;
};

// What the filters ask about a call.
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

struct Event {
  std::uint64_t start = 0, end = 0;
  std::uint64_t bytes = 0;
  std::uint32_t subject = 0;  // index into the kernels for a kernel, and otherwise into the names
  std::uint32_t track = 0;    // the stream, or the thread of a call or range
  std::uint32_t call = 0;     // the same number for a call and the GPU's work that it asked for
  std::uint32_t scope = 0;    // of a call; a range's ends with the range itself
  std::uint32_t origin = 0;   // of a kernel, as an index plus one; 0 if it is unknown
  std::uint16_t device = 0;
  EventKind kind = EventKind::kernel;
  bool pageable = false;  // a copy's host memory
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
  std::vector<float> values;                // for each sample, one a counter
};

struct Trace {
  std::int64_t process = 0;
  std::string process_name, rank;
  // Kernels were replayed in the same run, so it holds only the program's kernels, and the time between them is ours.
  bool disturbed = false;

  Strings names;
  std::vector<KernelShape> kernels;
  std::vector<Scope> scopes;
  std::vector<Origin> origins;
  std::vector<Event> events;  // in no order
  std::vector<Samples> samples;

  // A later part of the same trace, whose tables go on where these end.
  void extend(Trace part);
  // Throws std::invalid_argument if something refers beyond a table, or ends before it starts.
  void check() const;
};

}  // namespace warpgauge
