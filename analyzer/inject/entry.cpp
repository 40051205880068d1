// The library that CUDA_INJECTION64_PATH and NVTX_INJECTION64_PATH name. It exports two functions and nothing else.
// Its objects are never destroyed: the program's threads may call CUDA until the process ends.

#include <pthread.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <thread>

#include "cupti/collector.hpp"
#include "replay/launcher_link.hpp"

namespace warpgauge {
namespace {

LauncherLink* launcher = nullptr;
Collector* collector = nullptr;
pid_t owner = 0;

NvtxRanges& nvtx_ranges() {
  static auto& ranges = *new NvtxRanges;
  return ranges;
}

void finish_at_exit() {
  std::atexit([] {
    if (getpid() != owner) return;  // a forked child has none of the parent's GPU state
    collector->finish();
    launcher->send(message::Goodbye{});
  });
}

void tend_in_background() {
  // The program's signals must go to the program's threads.
  sigset_t all;
  sigset_t previous;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &previous);
  std::thread([] {
    while (launcher->alive()) {
      collector->tend();
      std::this_thread::sleep_for(std::chrono::milliseconds(40));
    }
    collector->finish();
  }).detach();
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
}

void start() {
  launcher = LauncherLink::connect().release();
  if (launcher == nullptr) return;
  try {
    const Request& request = *new Request(launcher->introduce());
    owner = getpid();
    collector =
        (request.task == Task::timeline ? start_timeline_collector(*launcher)
                                        : start_launch_collector(request, *launcher, nvtx_ranges(), finish_at_exit))
            .release();
    finish_at_exit();
    tend_in_background();
  } catch (const std::exception& error) {
    launcher->send(message::Problem{concat("Profiling could not start: ", error.what(), ".")});
  }
}

}  // namespace
}  // namespace warpgauge

// NOLINTBEGIN(readability-identifier-naming)
extern "C" __attribute__((visibility("default"))) int InitializeInjection() {
  static std::once_flag once;
  std::call_once(once, warpgauge::start);
  return 1;
}

extern "C" __attribute__((visibility("default"))) int InitializeInjectionNvtx2(void* get_export_table) {
  return warpgauge::connect_nvtx(get_export_table, warpgauge::nvtx_ranges());
}
// NOLINTEND(readability-identifier-naming)
