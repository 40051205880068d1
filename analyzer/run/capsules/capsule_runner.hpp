#pragma once

#include "protocol/runner_process.hpp"
#include "run/launcher/recorder.hpp"

namespace warpgauge {

// Has a runner compare and measure variants of a capsule's kernel. A runner that faults or hangs is replaced, and none
// outlives this. Its functions throw MeasureError if the capsule cannot be run on this machine.
class CapsuleRunner {
 public:
  // The runner starts at once, and prepares itself while the caller goes on.
  CapsuleRunner(message::OpenCapsule setup, double timeout_seconds);

  // With `OpenCapsule::verifies`.
  VariantOutcome verify();
  VariantOutcome judge(const Variant& variant);
  // The recorder must have been given a process, which stands for the runner.
  void measure(const message::MeasureVariants& command, Recorder& recorder);

 private:
  void start();
  void make_ready();
  message::RunnerEvent next_result(Recorder* recorder = nullptr);

  message::OpenCapsule setup_;
  double timeout_seconds_;
  std::optional<RunnerProcess> runner_;
  bool is_ready_ = false;
  std::optional<std::size_t> scrambled_;  // the array of the latest run
};

}  // namespace warpgauge
