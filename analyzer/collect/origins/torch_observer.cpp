#include "collect/origins/torch_observer.hpp"

#include <link.h>
#include <pthread.h>

#include <atomic>
#include <list>
#include <utility>

#include "base/host_clock.hpp"
#include "base/overhead.hpp"
#include "base/parallel.hpp"
#include "collect/origins/observer_cost.hpp"
#include "collect/origins/python_api.hpp"
#include "collect/origins/torch_ranges.hpp"

namespace warpgauge {
namespace {

// A thread can have one profiler of PyTorch's, so ours makes way for any that the program starts. emit_nvtx itself
// would wait for the GPU, which may be just starting. The observer throws on a tensor without plain sizes, such as a
// nested one, and PyTorch would log a warning for each such operator, so c10's log shows only errors meanwhile.
constexpr const char* name_operators = R"(
import atexit
import ctypes
import sys
import torch.autograd.profiler as profiler
import torch.autograd as autograd
if not autograd._profiler_enabled():
    config = profiler.ProfilerConfig(profiler.ProfilerState.NVTX, True, False, False, False, False, profiler._ExperimentalConfig())
    profiler._enable_profiler(config, set())
    profiler._run_on_profiler_start()
    try:
        log_level = ctypes.c_int.in_dll(ctypes.CDLL("libc10.so"), "FLAGS_caffe2_log_level")
    except (OSError, ValueError):
        log_level = ctypes.c_int()
    usual_level, warnings, errors = log_level.value, 1, 2
    log_level.value = errors if usual_level == warnings else usual_level
    originals = {name: getattr(profiler, name) for name in ("_prepare_profiler", "_enable_profiler")}
    def make_way():
        del sys._warpgauge_make_way
        atexit.unregister(make_way)
        log_level.value = usual_level
        vars(profiler).update(originals)
        if autograd._profiler_enabled():
            profiler._disable_profiler()
        profiler._run_on_profiler_stop()
    def after_making_way(original):
        def call(*arguments, **named):
            make_way()
            return original(*arguments, **named)
        return call
    sys._warpgauge_make_way = atexit.register(make_way)
    vars(profiler).update({name: after_making_way(original) for name, original in originals.items()})
)";
constexpr const char* make_way = "import sys\ngetattr(sys, '_warpgauge_make_way', int)()";

std::atomic<bool> watching{false};
std::atomic<bool> is_observer_on{false};  // it follows `watching` at the next Python statement
// Each is kept for good, since another thread may still be calling it.
std::atomic<const std::function<bool()>*> starts_watching{nullptr};
thread_local bool is_in_observed_range = false;
thread_local bool stops_after_range = false;

void start_observer() {
  const std::uint64_t start = host_time() - overhead::total();
  find_torch_nesting();
  calibrate_observer([] {
    is_observer_on = true;
    python::run_script(name_operators);
  });
  if (const std::uint64_t end = host_time() - overhead::total(); end > start) overhead::add(end - start);
}

// PyTorch prints a stack trace for each range that outlives its observer, as those of a compiled function would.
void stop_observer() {
  stops_after_range = is_in_observed_range;
  if (stops_after_range) return;
  const overhead::Scope holds_program_up;
  python::run_script(make_way);
  is_observer_on = false;
}

// dlopen searches the disk for a library that is not loaded, and this is asked at every selected launch and range.
bool has_torch() {
  const auto is_torch = [](dl_phdr_info* object, std::size_t /*size*/, void* /*unused*/) {
    return std::string_view(object->dlpi_name).ends_with("/libtorch_python.so") ? 1 : 0;
  };
  return dl_iterate_phdr(is_torch, nullptr) != 0;
}

}  // namespace

void watch_operators() {
  if (!watching && has_torch() && !watching.exchange(true)) python::call_soon(start_observer);
}

void watch_operators_in_range(std::function<bool()> is_selected) {
  static auto& kept = *new std::list<std::function<bool()>>;
  starts_watching = &kept.emplace_back(std::move(is_selected));
}

// The observer belongs to the main thread, so other threads' launches do not pause it. It stays on if a selected
// backward pass has lacked the lines of its forward pass, and after many pauses, since each new start takes about a
// millisecond.
void pause_watching_operators() {
  constexpr int most_pauses = 100;
  static std::atomic<int> pauses{0};
  if (watching && is_main_thread() && !TorchRanges::lacked_a_forward_pass() && pauses < most_pauses &&
      watching.exchange(false)) {
    ++pauses;
    python::call_soon(stop_observer);
  }
}

void stop_watching_operators() {
  starts_watching = nullptr;
  if (watching.exchange(false)) python::call_soon(stop_observer);
}

bool watches_operators() { return is_observer_on; }

// A backward pass runs on threads of PyTorch's, which take the observer over from the main thread when the pass starts.
bool awaits_observer() {
  if (!watching || is_observer_on || !python::is_running()) return false;
  std::array<char, 16> name{};
  pthread_getname_np(pthread_self(), name.data(), name.size());
  return is_main_thread() || std::string_view(name.data()).starts_with("pt_autograd");
}

void note_own_range() {
  const auto* is_selected = starts_watching.load();
  if (is_selected != nullptr && !watching && python::is_running() && (*is_selected)()) watch_operators();
}

void note_inside_observed_range(bool is_inside) {
  is_in_observed_range = is_inside;
  if (!is_inside && std::exchange(stops_after_range, false) && !watching) python::call_soon(stop_observer);
}

}  // namespace warpgauge
