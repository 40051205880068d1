// Whose turn it is at a GPU's counters. Record locks belong to a process, so every rival is one.

#include "collect/gpu_turn.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "unit/catch.hpp"

using namespace warpgauge;

namespace {

// The test holds the turn at first. Waiters write their names into a pipe when they get it.
class Queue {
 public:
  Queue() {
    std::array<int, 2> ends{};
    REQUIRE(pipe(ends.data()) == 0);
    reading_ = Descriptor(ends[0]);
    writing_ = Descriptor(ends[1]);
    turn.take([] {});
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
      GpuTurn own(folder_.path() / "lock");
      own.take([this] { write_all(writing_.get(), "?"); });
      write_all(writing_.get(), name);
      usleep(30000);  // long enough for the others to see the turn in use
      own.give_up();
      _exit(0);
    }
    REQUIRE(child > 0);
    waiters_.push_back(child);
    REQUIRE(written() == "?");
    return child;
  }

  // Gives way and queues anew, as a collector does between two launches. Returns who went before it.
  std::string give_way() {
    turn.give_up();
    turn.take([] {});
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
  GpuTurn turn{folder_.path() / "lock"};
};

void signal_and_wait(pid_t waiter, int signal) {
  REQUIRE(kill(waiter, signal) == 0);
  siginfo_t info{};
  REQUIRE(waitid(P_PID, static_cast<id_t>(waiter), &info, WEXITED | WSTOPPED | WNOWAIT) == 0);
}

}  // namespace

TEST_CASE("Two processes take turns at a GPU, and a turn ends with its process") {
  const TemporaryFolder folder;
  std::array<int, 2> ends{};
  REQUIRE(pipe(ends.data()) == 0);
  const pid_t child = fork();
  REQUIRE(child >= 0);
  GpuTurn turn(folder.path() / "lock");
  if (child == 0) {
    turn.take([] {});
    write_all(ends[1], "!");
    for (int i = 0; i < 10000 && !turn.others_wait(); ++i) usleep(1000);
    _exit(turn.others_wait() ? 0 : 1);
  }
  const Descriptor reading(ends[0]);
  close(ends[1]);
  char taken = 0;
  REQUIRE(read(reading.get(), &taken, 1) == 1);

  int waits = 0;
  turn.take([&waits] { ++waits; });
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
  CHECK(turn.held());
  turn.give_up();
  CHECK_FALSE(turn.held());
  turn.take([&waits] { ++waits; });
  CHECK(waits == 1);
}

TEST_CASE("Turns go by order of arrival, and one who gives way goes last") {
  Queue queue;
  for (const char* name : {"a", "b", "c", "d", "e", "f"}) queue.join(name);
  CHECK(queue.give_way() == "abcdef.");
  CHECK_FALSE(queue.turn.others_wait());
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
