#include "replay/gpu_turn.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <thread>

#include "base/scope_exit.hpp"
#include "replay/device.hpp"

namespace warpgauge {
namespace {

constexpr off_t turn_byte = 0;
constexpr off_t waiting_byte = 1;
constexpr std::chrono::minutes longest_wait{30};

constexpr std::chrono::milliseconds time_to_die{700};
constexpr char in_use = '+';

void write_mark(const Descriptor& file, char mark) {
  [[maybe_unused]] const ssize_t written = pwrite(file.get(), &mark, 1, 0);
}

struct flock lock_on(off_t byte, short type) {
  struct flock lock {};
  lock.l_type = type;
  lock.l_start = byte;
  lock.l_len = 1;
  return lock;
}

// False only if another process is in the way. Where locks do not work, CUPTI's own refusal is the fallback.
bool set_lock(const Descriptor& file, off_t byte, short type) {
  struct flock lock = lock_on(byte, type);
  return fcntl(file.get(), F_SETLK, &lock) == 0 || (errno != EACCES && errno != EAGAIN);
}

}  // namespace

GpuTurn::GpuTurn(const Path& lock_file) {
  // In a sticky folder, O_CREAT is refused on a file that another user made.
  constexpr int flags = O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
  file_ = Descriptor(open(lock_file.c_str(), flags | O_CREAT | O_EXCL, 0666));
  if (file_) fchmod(file_.get(), 0666);
  if (!file_) file_ = Descriptor(open(lock_file.c_str(), flags));
}

void GpuTurn::take(const std::function<void()>& on_wait) {
  if (held_) return;
  if (others_wait() || !set_lock(file_, turn_byte, F_WRLCK)) wait_for_turn(on_wait);
  held_ = true;
  // A holder that died lost its lock a moment before the driver took the counters back.
  char mark = 0;
  if (pread(file_.get(), &mark, 1, 0) == 1 && mark == in_use) std::this_thread::sleep_for(time_to_die);
  write_mark(file_, in_use);
}

void GpuTurn::wait_for_turn(const std::function<void()>& on_wait) {
  on_wait();
  set_lock(file_, waiting_byte, F_RDLCK);
  const ScopeExit stop_waiting([this] { set_lock(file_, waiting_byte, F_UNLCK); });
  const auto deadline = std::chrono::steady_clock::now() + longest_wait;
  do {
    if (std::chrono::steady_clock::now() > deadline)
      throw Skip("Another warpgauge run held the GPU's counters for 30 minutes.");
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  } while (!set_lock(file_, turn_byte, F_WRLCK));
}

void GpuTurn::give_up() {
  if (!held_.exchange(false)) return;
  write_mark(file_, '-');
  set_lock(file_, turn_byte, F_UNLCK);
}

bool GpuTurn::others_wait() const {
  struct flock lock = lock_on(waiting_byte, F_WRLCK);
  return fcntl(file_.get(), F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

}  // namespace warpgauge
