#pragma once

#include <functional>
#include <map>
#include <string>

#include "collect/cupti/tracking/process_state.hpp"

namespace warpgauge {

// What the collector may be holding when the program makes a call.
enum Held : unsigned {
  held_launches = 1,  // deferred replays
  held_memory = 2,
  held_counters = 4,
  held_contexts = 8,  // streams, modules and events of our own
  held_runner = 16,   // its context takes GPU memory
};

inline constexpr unsigned all_but_contexts = held_launches | held_memory | held_counters;

// One call of the driver API.
struct Call {
  const void* parameters;
  CUcontext context;
  bool per_thread_stream;

  template <class Parameters>
  [[nodiscard]] const Parameters& as() const {
    return *static_cast<const Parameters*>(parameters);
  }
  [[nodiscard]] CUstream stream(CUstream given) const {
    return given == nullptr && per_thread_stream ? CU_STREAM_PER_THREAD : given;
  }
};

// What to do around a driver call. Every hooked call waits while a measurement is under way.
struct Hook {
  unsigned releases = 0;  // bits of `Held`: what the collector must release before the call
  std::function<unsigned(const Call&)> also_releases;  // more such bits, which depend on the arguments
  std::function<void(const Call&)> entering, succeeded;
  std::function<void(const Call&, CUresult)> returned;
};

// By function name, without _ptsz or _ptds.
using Hooks = std::map<std::string, Hook>;

// Keeps the memory map up to date, and has deferred launches replayed before anything that they need changes.
void add_memory_hooks(Hooks& hooks, ProcessState& process);

}  // namespace warpgauge
