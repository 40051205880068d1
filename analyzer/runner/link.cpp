#include "runner/link.hpp"

#include <poll.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "base/parallel.hpp"

namespace warpgauge {

ParentLink::ParentLink(pid_t parent) : channel_(Descriptor(STDIN_FILENO)) {
  tell(RunnerEvent::Kind::started, static_cast<std::size_t>(getpid()));
  run_in_background([this, parent] { watch(parent); });
}

// A forked child of the parent may keep the socket open.
void ParentLink::watch(pid_t parent) {
  constexpr int interval_ms = 200;
  for (pollfd socket{channel_.descriptor(), POLLRDHUP, 0};
       poll(&socket, 1, interval_ms) <= 0 && kill(parent, 0) == 0;) {
    if (is_busy_) tell(RunnerEvent::Kind::busy);
  }
  std::this_thread::sleep_for(std::chrono::milliseconds(interval_ms));  // for an orderly end
  std::_Exit(0);
}

void ParentLink::send(const Message& message) {
  const std::lock_guard lock(sending_);
  channel_.send(message);
}

Message ParentLink::ask(const Message& question) {
  send(question);
  std::optional<Message> answer = channel_.receive();
  if (!answer) throw ParentGone();
  return std::move(*answer);
}

std::optional<Message> ParentLink::next_command(std::chrono::milliseconds time) {
  is_busy_ = false;
  std::optional<Message> command = channel_.take();
  while (!command && channel_.is_readable_within(time)) {
    if (!channel_.fill()) throw ParentGone();
    command = channel_.take();
  }
  is_busy_ = command.has_value();
  return command;
}

}  // namespace warpgauge
