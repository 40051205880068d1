#pragma once

#include "collect/cupti/collector/session_resources.hpp"
#include "runner/gpu.hpp"

namespace warpgauge {

// The ordinary collector's kernel replay, for the runner's own launches. It keeps the counters configured from one
// command to the next.
class Measuring {
 public:
  Measuring(Gpu& gpu, Reporter& parent);

  // Makes room for `window` launches in a pass. Throws NeedsNewProcess.
  void begin(const Request& request, double budget_spent, std::size_t window);
  // Only memory that was added is restored between the passes.
  void add_memory(ByteRange memory, Address object = 0);
  // Launches the kernel, and measures it now or at `end`. It must have the addresses of its module's globals.
  void launch(KernelCall call, Launch record, const std::vector<Address>& globals);
  // False once a replay has made PC sampling impossible, if the request wants that.
  [[nodiscard]] bool can_go_on() const;
  // Reports all launches, forgets the memory, and frees our own.
  void end();

  // Between commands. Takes the GPU's lock as the counters do; false if they have not been set up.
  bool reserve_gpu();
  void release_counters(bool only_if_wanted);
  // Between `begin` and `end`.
  [[nodiscard]] ContextResources& resources() const { return *active_; }

 private:
  Gpu& gpu_;
  Reporter& parent_;
  Request request_;
  std::optional<SessionResources> session_;
  ContextResources* active_ = nullptr;
  std::vector<Address> added_;
};

}  // namespace warpgauge
