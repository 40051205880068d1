#include "run/launcher/group_signal.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <utility>

#include "base/debug_log.hpp"
#include "base/process.hpp"

namespace warpgauge {

GroupSignalDetector::GroupSignalDetector() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return;
  const Descriptor reader(ends[0]);
  input_ = Descriptor(ends[1]);
  const Descriptor nothing(open("/dev/null", O_WRONLY | O_CLOEXEC));
  log_failure([&] {
    child_ = spawn(
        {"cat"},
        {.environment = {{"LD_PRELOAD", ""}}, .input = reader.get(), .output = nothing.get(), .errors = nothing.get()});
  });
}

GroupSignalDetector::~GroupSignalDetector() {
  if (child_ == 0) return;
  kill(child_, SIGKILL);
  wait_for_child();
}

// A signal that is pending ends the child before it can see the end of its input, however late it is scheduled.
bool GroupSignalDetector::group_received(int signal) {
  if (child_ == 0) return false;
  input_ = Descriptor();
  kill(child_, SIGCONT);  // the group may have been stopped
  const int status = wait_for_child();
  return WIFSIGNALED(status) && WTERMSIG(status) == signal;
}

int GroupSignalDetector::wait_for_child() {
  const pid_t child = std::exchange(child_, 0);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

}  // namespace warpgauge
