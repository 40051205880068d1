// The lock on a GPU's counters. Record locks belong to a process, so each competitor is a forked child.

#include "collect/gpu_lock.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "unit/catch.hpp"

using namespace warpgauge;

namespace {

// The test holds the lock at first. Waiters write their names into a pipe when they get it.
class Queue {
 public:
  Queue() {
    std::array<int, 2> ends{};
    REQUIRE(pipe(ends.data()) == 0);
    reading_ = Descriptor(ends[0]);
    writing_ = Descriptor(ends[1]);
    gpu_lock.acquire([] {});
  }
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  ~Queue() {
    for (const pid_t waiter : waiters_) {
      kill(waiter, SIGKILL);
      waitpid(waiter, nullptr, 0);
    }
  }

  // Returns once the waiter has its place.
  pid_t join(const std::string& name) {
    const pid_t child = fork();
    if (child == 0) {
      GpuLock own(folder_.path() / "lock");
      own.acquire([this] { write_all(writing_.get(), "?"); });
      write_all(writing_.get(), name);
      usleep(30000);  // long enough for the others to see the lock in use
      own.release();
      _exit(0);
    }
    REQUIRE(child > 0);
    waiters_.push_back(child);
    REQUIRE(written() == "?");
    return child;
  }

  // Gives way and queues anew, as a collector does between two launches. Returns who went before it.
  std::string give_way() {
    gpu_lock.release();
    gpu_lock.acquire([] {});
    write_all(writing_.get(), ".");
    return written();
  }

 private:
  std::string written() {
    std::array<char, 64> text{};
    REQUIRE(read(reading_.get(), text.data(), text.size() - 1) > 0);
    return text.data();
  }

  TemporaryFolder folder_;
  Descriptor reading_, writing_;
  std::vector<pid_t> waiters_;

 public:
  GpuLock gpu_lock{folder_.path() / "lock"};
};

void signal_and_wait(pid_t waiter, int signal) {
  REQUIRE(kill(waiter, signal) == 0);
  siginfo_t info{};
  REQUIRE(waitid(P_PID, static_cast<id_t>(waiter), &info, WEXITED | WSTOPPED | WNOWAIT) == 0);
}

}  // namespace

TEST_CASE("One process at a time holds a GPU, and the lock ends with its process") {
  const TemporaryFolder folder;
  std::array<int, 2> ends{};
  REQUIRE(pipe(ends.data()) == 0);
  const pid_t child = fork();
  REQUIRE(child >= 0);
  GpuLock gpu_lock(folder.path() / "lock");
  if (child == 0) {
    gpu_lock.acquire([] {});
    write_all(ends[1], "!");
    for (int i = 0; i < 10000 && !gpu_lock.others_wait(); ++i) usleep(1000);
    _exit(gpu_lock.others_wait() ? 0 : 1);
  }
  const Descriptor reading(ends[0]);
  close(ends[1]);
  char taken = 0;
  REQUIRE(read(reading.get(), &taken, 1) == 1);

  int waits = 0;
  gpu_lock.acquire([&waits] { ++waits; });
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
  CHECK(gpu_lock.held());
  gpu_lock.release();
  CHECK_FALSE(gpu_lock.held());
  gpu_lock.acquire([&waits] { ++waits; });
  CHECK(waits == 1);
}

TEST_CASE("The lock is granted in order of arrival, and a process that releases it queues last") {
  Queue queue;
  for (const char* name : {"a", "b", "c", "d", "e", "f"}) queue.join(name);
  CHECK(queue.give_way() == "abcdef.");
  CHECK_FALSE(queue.gpu_lock.others_wait());
}

TEST_CASE("A waiter that is killed or suspended does not stop the queue") {
  const int signal = GENERATE(SIGKILL, SIGSTOP);
  Queue queue;
  signal_and_wait(queue.join("a"), signal);
  CHECK(queue.give_way() == ".");
}

TEST_CASE("A waiter that is resumed has kept its place") {
  Queue queue;
  const pid_t first = queue.join("a");
  signal_and_wait(first, SIGSTOP);
  CHECK(queue.give_way() == ".");
  queue.join("b");
  REQUIRE(kill(first, SIGCONT) == 0);
  CHECK(queue.give_way() == "ab.");
}
