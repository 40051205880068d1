#pragma once

#include <chrono>

#include "base/process.hpp"
#include "protocol/channel.hpp"

namespace warpgauge {

// A running `warpgauge-runner serve`. It is not our child, so that a program which waits for all of its children does
// not wait for this one. It ends when this object does, or our process. Not thread-safe.
class RunnerProcess {
 public:
  // Returns before the runner has started CUDA. What its kernels print is dropped. Throws Error.
  RunnerProcess(const Path& program, SpawnOptions options);
  RunnerProcess(const RunnerProcess&) = delete;
  RunnerProcess& operator=(const RunnerProcess&) = delete;
  ~RunnerProcess();

  // If the runner has ended, `receive` says so.
  void send(const Message& message) { channel_.send(message); }
  // A runner that crashes, falls silent, or runs a kernel for longer than the timeout gives a RunnerEvent of the kind
  // `fault`. The kinds `busy`, `launching` and `ran` are not passed on.
  Message receive(double timeout_seconds);
  // False once the process has given back all that it held.
  [[nodiscard]] bool is_alive() const;

 private:
  Channel channel_{Descriptor()};
  pid_t pid_ = 0;
};

}  // namespace warpgauge
