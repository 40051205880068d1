#include "collect/gpu_lock.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <thread>

#include "base/scope_exit.hpp"
#include "collect/device.hpp"

namespace warpgauge {
namespace {

using Clock = std::chrono::steady_clock;

// Every release on a machine shares the file, so these keep their meanings. Each waiter locks `waiting_byte`, and the
// byte of the queue whose offset is its time of arrival.
constexpr off_t owner_byte = 0;
constexpr off_t waiting_byte = 1;
constexpr off_t queue_start = 2;

constexpr std::chrono::minutes longest_wait{30};
// A waiter that is suspended, as by Ctrl-Z, keeps its place. Once the lock has been free for this long,
// any waiter may take it.
constexpr std::chrono::milliseconds longest_vacancy{500};

constexpr std::chrono::milliseconds driver_cleanup_time{700};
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

bool others_lock(const Descriptor& file, off_t first_byte, off_t bytes = 1) {
  struct flock lock = lock_on(first_byte, F_WRLCK);
  lock.l_len = bytes;
  return fcntl(file.get(), F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

// By the wall clock, because containers can each have a steady clock of their own.
off_t place_on_arrival() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return queue_start + std::chrono::duration_cast<std::chrono::microseconds>(now).count();
}

}  // namespace

GpuLock::GpuLock(const Path& lock_file) {
  // In a sticky folder, O_CREAT is refused on a file that another user made.
  constexpr int flags = O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
  file_ = Descriptor(open(lock_file.c_str(), flags | O_CREAT | O_EXCL, 0666));
  if (file_) fchmod(file_.get(), 0666);
  if (!file_) file_ = Descriptor(open(lock_file.c_str(), flags));
}

void GpuLock::acquire(const std::function<void()>& on_wait) {
  if (held_) return;
  if (others_wait() || !set_lock(file_, owner_byte, F_WRLCK)) wait_in_queue(on_wait);
  held_ = true;
  // A holder that died lost its lock a moment before the driver took the counters back.
  char mark = 0;
  if (pread(file_.get(), &mark, 1, 0) == 1 && mark == in_use) std::this_thread::sleep_for(driver_cleanup_time);
  write_mark(file_, in_use);
}

void GpuLock::wait_in_queue(const std::function<void()>& on_wait) {
  const off_t place = place_on_arrival();
  for (const off_t byte : {place, waiting_byte}) set_lock(file_, byte, F_RDLCK);
  const ScopeExit leave_queue([&] {
    for (const off_t byte : {place, waiting_byte}) set_lock(file_, byte, F_UNLCK);
  });
  on_wait();
  const auto arrived = Clock::now();
  for (auto last_in_use = arrived; Clock::now() - arrived < longest_wait;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    if (others_lock(file_, owner_byte)) last_in_use = Clock::now();
    const bool next = !others_lock(file_, queue_start, place - queue_start);
    if ((next || Clock::now() - last_in_use > longest_vacancy) && set_lock(file_, owner_byte, F_WRLCK)) return;
  }
  throw Skip({ProblemCode::counters_busy, "Other warpgauge runs held the GPU's counters for 30 minutes.",
              "Try again when they have ended."});
}

void GpuLock::release() {
  if (!held_.exchange(false)) return;
  write_mark(file_, '-');
  set_lock(file_, owner_byte, F_UNLCK);
}

bool GpuLock::others_wait() const { return others_lock(file_, waiting_byte); }

}  // namespace warpgauge
