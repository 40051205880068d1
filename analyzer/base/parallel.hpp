#pragma once

#include <csignal>
#include <cstddef>
#include <cstdint>
#include <functional>

namespace warpgauge {

// Blocks all signals in the calling thread while it exists, so that threads started meanwhile inherit that mask. Inside
// the profiled program, signals must go to the program's threads and not to ours.
class NoSignals {
 public:
  NoSignals();
  NoSignals(const NoSignals&) = delete;
  NoSignals& operator=(const NoSignals&) = delete;
  ~NoSignals() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

 private:
  sigset_t previous_{};
};

// The Linux thread ID (gettid) of the calling thread.
std::uint32_t this_thread_number();
bool is_main_thread();

inline constexpr std::size_t most_threads = 16;

// Calls `work` with every index below `count`, on a few threads. If any calls throw, the exception of the lowest index
// is rethrown.
void for_each_in_parallel(std::size_t count, const std::function<void(std::size_t)>& work);

// Runs the task on a detached thread that has all signals blocked.
void run_in_background(std::function<void()> task);

}  // namespace warpgauge
