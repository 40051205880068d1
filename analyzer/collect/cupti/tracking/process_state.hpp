#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "collect/cupti/tracking/memory_map.hpp"
#include "collect/cupti/tracking/modules.hpp"
#include "collect/cupti/tracking/stream_captures.hpp"
#include "collect/cupti/tracking/warm_runner.hpp"

namespace warpgauge {

// The program's contexts. Thread-safe.
class Contexts {
 public:
  void add(CUcontext context);
  void remove(CUcontext context);
  // Waits for the work of all of them: pools, mappings and peers let one write another's memory.
  bool wait_idle(Seconds bound);
  // The last wait ran out, and that work still runs: any call that synchronises would hang.
  bool stuck();

 private:
  std::mutex mutex_;
  std::map<CUcontext, CUevent> events_;
  CUcontext stuck_in_ = nullptr;
  Seconds stuck_for_{};
};

// What the collector knows of the program.
struct ProcessState {
  MemoryMap memory;
  Modules modules{memory};
  Contexts contexts;
  StreamCaptures captures;
  WarmRunners runners;
  // See Device::run_patching_step.
  std::function<void(const std::function<void()>&)> run_patching_step = [](const auto& step) { step(); };
  std::atomic<const char*> forbidding_call{nullptr};  // see safety.txt
  std::atomic<std::int64_t> known_room{0};  // what the program can surely allocate; an allocation of ours sets it to 0
  std::atomic<bool> attached_late{false};   // CUDA had started before we followed it
  std::atomic<bool> awaits_probing{false};
  std::vector<Span> unprobed;  // sorted; see earlier_memory.hpp. Guarded by the closed CallGate
  std::atomic<bool> is_traced{false};
  std::atomic<bool> has_green_context{false};
};

}  // namespace warpgauge
