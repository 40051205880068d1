#include "base/parallel.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <thread>
#include <vector>

namespace warpgauge {

std::uint32_t this_thread_number() {
  thread_local const auto number = static_cast<std::uint32_t>(syscall(SYS_gettid));
  return number;
}

bool is_main_thread() { return static_cast<pid_t>(this_thread_number()) == getpid(); }

NoSignals::NoSignals() {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &previous_);
}

void for_each_in_parallel(std::size_t count, const std::function<void(std::size_t)>& work) {
  std::vector<std::exception_ptr> failures(count);
  std::atomic<std::size_t> next{0};
  const auto run_remaining = [&] {
    for (std::size_t index = next++; index < count; index = next++) {
      try {
        work(index);
      } catch (...) {
        failures[index] = std::current_exception();
        next = count;
      }
    }
  };
  {
    std::vector<std::jthread> helpers;
    for (std::size_t i = 1; i < std::min({count, most_threads, std::size_t{std::thread::hardware_concurrency()}});
         ++i) {
      const NoSignals inherited;
      helpers.emplace_back(run_remaining);
    }
    run_remaining();
  }
  for (const auto& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

void run_in_background(std::function<void()> task) {
  const NoSignals inherited;
  std::thread(std::move(task)).detach();
}

}  // namespace warpgauge
