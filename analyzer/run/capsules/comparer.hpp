#pragma once

#include <sys/types.h>

#include "base/files.hpp"
#include "capsule/runner_protocol.hpp"

namespace warpgauge {

// Has a runner compare the results of variants. A runner that faults or hangs is replaced, and none outlives this.
// Its functions throw MeasureError if the capsule cannot be run on this machine.
class Comparer {
 public:
  // The runner starts at once, and prepares itself while the caller compiles.
  Comparer(Path capsule, ComparisonSetup setup, double timeout_seconds);
  Comparer(const Comparer&) = delete;
  Comparer& operator=(const Comparer&) = delete;
  ~Comparer() { stop(); }

  // With `ComparisonSetup::verifies`.
  VariantOutcome verify();
  VariantOutcome judge(const Variant& variant);

 private:
  void start();
  void stop();
  void send(const Json& message) const;
  std::optional<RunnerEvent> next_event(bool is_timed);
  VariantOutcome next_outcome();

  Path capsule_;
  ComparisonSetup setup_;
  double timeout_seconds_;
  pid_t runner_ = 0;
  Descriptor socket_;
  std::string unread_;
  bool is_ready_ = false;
  std::optional<std::size_t> scrambled_;  // the array of the latest run
};

}  // namespace warpgauge
