#pragma once

#include <csignal>
#include <cstddef>
#include <cstdint>
#include <functional>

namespace warpgauge {

// Threads that are started during its life take no signals. Inside the program, those must go to the program's threads.
class NoSignals {
 public:
  NoSignals();
  NoSignals(const NoSignals&) = delete;
  NoSignals& operator=(const NoSignals&) = delete;
  ~NoSignals() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

 private:
  sigset_t previous_{};
};

// The number by which the system knows this thread.
std::uint32_t this_thread_number();

inline constexpr std::size_t most_threads = 16;

// Calls `work` with every index below `count`, on a few threads. If any throws, the lowest one's exception is rethrown.
void for_each_in_parallel(std::size_t count, const std::function<void(std::size_t)>& work);

// On a detached thread that takes no signals.
void run_in_background(std::function<void()> task);

}  // namespace warpgauge
