#include "run/launcher/program.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <thread>
#include <utility>

#include "base/error.hpp"

namespace warpgauge {
namespace {

constexpr std::array watched_signals{SIGCHLD, SIGINT, SIGTERM, SIGHUP};
std::array<struct sigaction, watched_signals.size()> previous_actions;
volatile int signal_pipe = -1;

struct Caught {
  int signal;
  bool from_terminal;  // which has sent it to the program too
};

void on_signal(int signal, siginfo_t* info, void* /*context*/) {
  const int saved = errno;
  const Caught caught{signal, info->si_code == SI_KERNEL};
  [[maybe_unused]] const ssize_t written = write(signal_pipe, &caught, sizeof caught);
  errno = saved;
}

void restore_signals() {
  for (std::size_t i = 0; i < watched_signals.size(); ++i) sigaction(watched_signals[i], &previous_actions[i], nullptr);
}

}  // namespace

Program::Program(const Strings& command, const SpawnOptions& options) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC | O_NONBLOCK) != 0)
    throw MeasureError(concat("cannot make a pipe: ", system_error_text()));
  wake_ = Descriptor(ends[0]);
  wake_writer_ = Descriptor(ends[1]);
  signal_pipe = ends[1];
  struct sigaction action {};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_RESTART | SA_NOCLDSTOP;
  for (std::size_t i = 0; i < watched_signals.size(); ++i) {
    sigaction(watched_signals[i], nullptr, &previous_actions[i]);
    // Under nohup, the program too must inherit SIGHUP ignored.
    if (watched_signals[i] != SIGHUP || previous_actions[i].sa_handler != SIG_IGN)
      sigaction(watched_signals[i], &action, nullptr);
  }
  try {
    pid_ = spawn(command, options);
    // After the program, so that it has every signal that the detector has.
    detector_.emplace();
  } catch (...) {
    restore_signals();
    throw;
  }
}

Program::~Program() {
  kill();
  if (!ended()) waitpid(pid_, nullptr, 0);
  restore_signals();
}

void Program::update() {
  for (Caught caught{}; read(wake_.get(), &caught, sizeof caught) == sizeof caught;) {
    if (caught.signal == SIGCHLD) continue;
    // `timeout` signals us and then our process group, which is one interruption.
    const auto now = std::chrono::steady_clock::now();
    if (now - std::exchange(interrupted_at_, now) < std::chrono::milliseconds(100)) continue;
    if (++interruptions_ > 1) kill();
    if (interruptions_ == 1 && !caught.from_terminal && !ended()) pass_on(caught.signal);
  }
  if (int status = 0; !ended() && waitpid(pid_, &status, WNOHANG) == pid_) status_ = status;
}

// Unless the program has it already, as a member of our process group.
void Program::pass_on(int signal) {
  std::this_thread::sleep_for(std::chrono::milliseconds(50));  // for a sender that signals the group next
  if (!detector_->group_received(signal) || getpgid(pid_) != getpgrp()) ::kill(pid_, signal);
  interrupted_at_ = std::chrono::steady_clock::now();  // that second signal has not been read yet
}

pid_t Program::leave_running() {
  status_ = 0;
  return pid_;
}

void Program::kill() {
  if (!ended()) ::kill(pid_, SIGKILL);
}

std::string Program::failure() const {
  if (!status_ || *status_ == 0) return "";
  if (WIFEXITED(*status_)) return concat("exited with code ", WEXITSTATUS(*status_));
  return concat("was ended by signal ", WTERMSIG(*status_), " (", strsignal(WTERMSIG(*status_)), ")");
}

}  // namespace warpgauge
