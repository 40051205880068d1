#include "collect/cupti/collector/loader_lock.hpp"

#include <dlfcn.h>

#include <future>
#include <thread>
#include <utility>

#include "base/parallel.hpp"
#include "collect/cupti/collector/collector.hpp"

namespace warpgauge {
namespace {

struct LockedStep {
  explicit LockedStep(const std::function<void()>& step) : task(step) {}
  std::packaged_task<void()> task;
  std::atomic<bool> is_claimed{false};  // by the thread that runs it, or by the caller, who gives up
};

thread_local LockedStep* awaiting_the_lock = nullptr;

void run_awaiting_step() {
  LockedStep* const step = std::exchange(awaiting_the_lock, nullptr);
  if (step != nullptr && !step->is_claimed.exchange(true)) step->task();
}

}  // namespace

// No call takes the lock for its caller. But dlsym holds it while it calls the resolver of an indirect function.
extern "C" {
__attribute__((used, visibility("hidden"))) auto warpgauge_resolve_with_loader_lock() -> void (*)() {
  run_awaiting_step();
  return run_awaiting_step;
}
__attribute__((ifunc("warpgauge_resolve_with_loader_lock"), visibility("default"))) void
WarpgaugeLoaderLock();  // NOLINT(*-naming)
}

void run_with_loader_lock(const std::function<void()>& step) {
  const auto locked = std::make_shared<LockedStep>(step);
  std::future<void> result = locked->task.get_future();
  std::optional<NoSignals> inherited(std::in_place);
  std::thread thread([locked] {
    awaiting_the_lock = locked.get();
    static void* const library = dlopen(collector_library().c_str(), RTLD_LAZY | RTLD_NOLOAD);
    (void)dlsym(library, "WarpgaugeLoaderLock");
    run_awaiting_step();  // a program that links the collector in does not export the symbol
  });
  inherited.reset();
  if (result.wait_for(std::chrono::seconds(1)) != std::future_status::ready && !locked->is_claimed.exchange(true)) {
    thread.detach();
    throw LoaderBusy();
  }
  thread.join();
  result.get();
}

}  // namespace warpgauge
