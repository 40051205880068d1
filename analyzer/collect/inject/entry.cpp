// The library that CUDA_INJECTION64_PATH and NVTX_INJECTION64_PATH name. It exports only C functions.
// Its objects are never destroyed; collect/cupti/collector/collector.hpp describes the threads and the life cycle.

#include <unistd.h>

#include <cstdlib>
#include <thread>

#include "base/debug_log.hpp"
#include "base/files.hpp"
#include "base/parallel.hpp"
#include "collect/cupti/collector/collector.hpp"
#include "collect/inject/signal_delay.hpp"
#include "collect/launcher_link.hpp"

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
  on_exit(
      [](int /*status*/, void* /*unused*/) {
        if (getpid() != owner) return;  // a forked child has none of the parent's GPU state
        collector->finish();
        launcher->send(message::Goodbye{});
        stop_delaying_signals();
      },
      nullptr);
}

// Ends the session once the program has had the window's time to itself. False until then.
bool close_window(const Request& request) {
  static std::uint64_t overhead_before = 0;
  const double elapsed = request.seconds_into_window();
  if (elapsed < 0) overhead_before = overhead::total();
  const double lost = static_cast<double>(std::max(overhead::total(), overhead_before) - overhead_before) / 1e9;
  if (request.selection.duration == 0 || elapsed - lost < request.selection.duration) return false;
  bool has_stopped = false;  // it cannot while a stream is being captured
  log_failure([&has_stopped] {
    collector->stop();
    has_stopped = true;
  });
  return has_stopped;
}

void start_periodic_work(const Request& request) {
  run_in_background([request] {
    while (launcher->alive() && !close_window(request)) {
      collector->do_periodic_work();
      serve_delayed_signal([] { collector->stop_deferring(); });
      std::this_thread::sleep_for(std::chrono::milliseconds(40));
    }
    collector->finish();
    launcher->send(message::Goodbye{});
    stop_delaying_signals();
  });
}

// Forked workers, such as Python's, end with _exit, which would lose what is deferred.
bool is_forked_worker() {
  bool same = false;
  log_failure([&same] {
    constexpr std::size_t longest = std::size_t{16} << 20U;
    same = read_file("/proc/self/cmdline", longest) == read_file(concat("/proc/", getppid(), "/cmdline"), longest);
  });
  return same;
}

void start() {
  static const auto& link = *new std::shared_ptr<LauncherLink>(LauncherLink::connect());
  launcher = link.get();
  if (launcher == nullptr) return;
  try {
    Request request = launcher->introduce();
    request.defer = request.defer && !is_forked_worker();
    owner = getpid();
    const Lifetime lifetime{.one_session = true,
                            .finish_at_exit = finish_at_exit,
                            .has_deferred = [] { delay_signals(is_inside_a_call); },
                            .runner = collector_library().replace_filename(runner_file)};
    const auto make = request.task == Task::timeline ? make_timeline_collector : make_launch_collector;
    collector = make(nvtx_ranges(), lifetime).release();
    collector->start(request, link);
    finish_at_exit();
    start_periodic_work(request);
  } catch (const std::exception& error) {
    launcher->send(message::Trouble{problem_from(error, "Profiling could not start")});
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
