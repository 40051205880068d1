#include "protocol/runner_process.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <fstream>
#include <thread>

#include "base/debug_log.hpp"
#include "base/error.hpp"

namespace warpgauge {

using message::RunnerEvent;

RunnerProcess::RunnerProcess(const Path& program, SpawnOptions options) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw MeasureError("cannot start the runner: " + system_error_text());
  channel_ = Channel(Descriptor(ends[0]));
  {
    const Descriptor theirs(ends[1]);
    const Descriptor nothing(open("/dev/null", O_WRONLY | O_CLOEXEC));
    options.input = theirs.get();
    options.output = options.errors = nothing.get();
    if (debug_log_is_open()) options.environment[debug_log_variable] = debug_log_file();
    // It forks at once, and this first process ends.
    const pid_t first = spawn({program, "serve", concat(getpid())}, options);
    TEMP_FAILURE_RETRY(waitpid(first, nullptr, 0));
  }
  const std::optional<Message> started = channel_.receive();
  if (!started) throw MeasureError(concat("the runner '", program.string(), "' ended as it started"));
  pid_ = static_cast<pid_t>(std::get<RunnerEvent>(*started).index);
  debug_log("the runner is process ", pid_);
}

// The wait keeps the runner from being taken for another user of the GPU, and makes its memory free for the caller.
RunnerProcess::~RunnerProcess() {
  using Clock = std::chrono::steady_clock;
  shutdown(channel_.descriptor(), SHUT_RDWR);
  for (const auto end = Clock::now() + std::chrono::seconds(2); is_alive() && Clock::now() < end;)
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
}

// A process that has ended stays listed until it is reaped, as a zombie with one thread.
bool RunnerProcess::is_alive() const {
  std::string status;
  std::getline(std::ifstream(concat("/proc/", pid_, "/status")), status, '\0');
  return !status.empty() && !(has_text(status, "State:\tZ") && has_text(status, "Threads:\t1\n"));
}

Message RunnerProcess::receive(double timeout_seconds) {
  using Clock = std::chrono::steady_clock;
  using Kind = RunnerEvent::Kind;
  constexpr std::chrono::seconds longest_silence{10};
  const auto failed = [](const std::string& why) {
    return RunnerEvent{Kind::fault, 0, {VariantOutcome::Result::failed, why}};
  };
  // Counting the polls, and not the time, lets our own process be suspended without harm to the runner.
  constexpr std::chrono::milliseconds poll_time{50};
  std::chrono::milliseconds silence{0};
  for (std::optional<Clock::time_point> launched;;) {
    if (std::optional<Message> message = channel_.take()) {
      const auto* event = std::get_if<RunnerEvent>(&*message);
      if (event == nullptr || (event->kind != Kind::busy && event->kind != Kind::launching && event->kind != Kind::ran))
        return std::move(*message);
      if (event->kind != Kind::busy) launched = event->kind == Kind::ran ? std::nullopt : std::optional(Clock::now());
    } else if (channel_.is_readable_within(poll_time)) {
      silence = {};
      if (!channel_.fill()) return failed("The runner crashed.");
    } else if (launched && Clock::now() - *launched > std::chrono::duration<double>(timeout_seconds)) {
      kill(pid_, SIGKILL);
      return failed(concat("It did not end within the --timeout of ", timeout_seconds, " s."));
    } else if ((silence += poll_time) > longest_silence) {
      kill(pid_, SIGKILL);
      return failed("The runner stopped answering.");
    }
  }
}

}  // namespace warpgauge
