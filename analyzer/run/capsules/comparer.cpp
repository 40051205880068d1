#include "run/capsules/comparer.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "run/measure.hpp"

namespace warpgauge {

Comparer::Comparer(Path capsule, ComparisonSetup setup, double timeout_seconds)
    : capsule_(std::move(capsule)), setup_(std::move(setup)), timeout_seconds_(timeout_seconds) {
  start();
}

void Comparer::start() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw MeasureError("cannot start the runner: " + system_error_text());
  socket_ = Descriptor(ends[0]);
  const Descriptor theirs(ends[1]);
  const Descriptor nothing(open("/dev/null", O_WRONLY | O_CLOEXEC));  // for what kernels print
  runner_ = spawn({private_file(runner_file), "compare", capsule_},
                  for_collector({.input = theirs.get(), .output = nothing.get()}));
  unread_.clear();
  is_ready_ = false;
  scrambled_.reset();
  send(setup_);
}

void Comparer::stop() {
  if (runner_ == 0) return;
  kill(runner_, SIGKILL);
  TEMP_FAILURE_RETRY(waitpid(runner_, nullptr, 0));
  runner_ = 0;
}

// If the runner has ended, the next read says so.
void Comparer::send(const Json& message) const {
  const std::string line = json_fields::dump(message) + '\n';
  ::send(socket_.get(), line.data(), line.size(), MSG_NOSIGNAL);
}

// Nothing if the time is up.
std::optional<RunnerEvent> Comparer::next_event(bool is_timed) {
  while (!has_text(unread_, "\n")) {
    pollfd watched{socket_.get(), POLLIN, 0};
    std::array<char, 4096> buffer{};
    if (TEMP_FAILURE_RETRY(poll(&watched, 1, is_timed ? static_cast<int>(timeout_seconds_ * 1000) : -1)) <= 0)
      return std::nullopt;
    const ssize_t count = TEMP_FAILURE_RETRY(read(socket_.get(), buffer.data(), buffer.size()));
    if (count <= 0)
      return RunnerEvent{RunnerEvent::Kind::fault, 0, {VariantOutcome::Result::failed, "The runner crashed."}};
    unread_.append(buffer.data(), static_cast<std::size_t>(count));
  }
  const std::size_t end = unread_.find('\n');
  const auto event = Json::parse(unread_.substr(0, end)).get<RunnerEvent>();
  unread_.erase(0, end + 1);
  return event;
}

// After a fault or a hang, there is no runner.
VariantOutcome Comparer::next_outcome() {
  using Kind = RunnerEvent::Kind;
  for (bool is_running = false;;) {
    const std::optional<RunnerEvent> event = next_event(is_running);
    if (!event || event->kind == Kind::fault) stop();
    if (!event)
      return {VariantOutcome::Result::failed,
              concat("It did not end within the --timeout of ", timeout_seconds_, " s.")};
    if (event->kind == Kind::error) throw MeasureError("cannot run the capsule: " + event->outcome.detail);
    if (event->kind == Kind::outcome || event->kind == Kind::fault) return event->outcome;
    if (event->kind == Kind::scrambling) scrambled_ = event->index;
    is_running = event->kind == Kind::launching;
  }
}

VariantOutcome Comparer::verify() { return next_outcome(); }

VariantOutcome Comparer::judge(const Variant& variant) {
  while (runner_ == 0 || !is_ready_) {
    if (runner_ == 0) start();
    const VariantOutcome prepared = next_outcome();
    is_ready_ = prepared.result != VariantOutcome::Result::failed;
    if (is_ready_) break;
    if (runner_ != 0 || !scrambled_) throw MeasureError("the capsule's own code does not run here. " + prepared.detail);
    setup_.unsafe_arrays.push_back(*scrambled_);
  }
  send(variant);
  return next_outcome();
}

}  // namespace warpgauge
