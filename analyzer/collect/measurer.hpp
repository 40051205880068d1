#pragma once

#include <memory>

#include "collect/device.hpp"
#include "protocol/messages.hpp"

namespace warpgauge {

// Sends a collector's messages to the launcher.
class Reporter {
 public:
  virtual ~Reporter() = default;
  virtual void send(const Message& message) = 0;
  virtual Message ask(const Message& question) = 0;
  // See `work_count_file`. It is called for every launch of a trace, so it must be quick.
  virtual void set_work_count(std::uint64_t /*count*/) {}
};

// Measures launches that the program makes. The caller holds back all other GPU work during each call, and from
// `before` to `after`. Every launch given to `before` is in the end reported as done. Only Unrecoverable is thrown.
class Measurer {
 public:
  virtual ~Measurer() = default;
  virtual void before(std::shared_ptr<Kernel> kernel) = 0;
  // `launch_error` is empty if the driver accepted the launch.
  virtual void after(const std::string& launch_error) = 0;
  // Finishes deferred work, and frees the memory that it held.
  virtual void flush() {}
  // Reports deferred launches as skipped, without touching the program's memory.
  virtual void abandon(const Problem& /*reason*/) {}
  [[nodiscard]] virtual bool has_pending() const { return false; }
};

void report_skipped(Reporter& reporter, Launch launch, const Problem& reason);

// Both throw Skip, with the user's reason.
void await_earlier_work(Device& device, Seconds bound);
void await_launch(Device& device, Seconds bound, const std::string& launch_error);

}  // namespace warpgauge
