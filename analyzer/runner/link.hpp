#pragma once

#include <atomic>
#include <mutex>

#include "collect/measurer.hpp"
#include "protocol/channel.hpp"

namespace warpgauge {

using message::RunnerEvent;

// The runner's end of the channel to its parent. A thread of it ends the process once the parent is gone, even in the
// middle of a kernel, and until then shows the parent that a long command has not been forgotten.
class ParentLink final : public Reporter {
 public:
  explicit ParentLink(pid_t parent);

  void send(const Message& message) override;
  Message ask(const Message& question) override;
  void tell(RunnerEvent::Kind kind, std::size_t index = 0) { send(RunnerEvent{kind, index}); }
  // Nothing if none has come in that time. Throws ParentGone.
  std::optional<Message> next_command(std::chrono::milliseconds time);

 private:
  void watch(pid_t parent);

  std::mutex sending_;
  Channel channel_;
  std::atomic<bool> is_busy_{true};
};

struct ParentGone : std::exception {};

}  // namespace warpgauge
