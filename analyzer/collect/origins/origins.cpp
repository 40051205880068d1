#include "collect/origins/origins.hpp"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>

#include <atomic>
#include <cmath>
#include <list>
#include <span>

#include "base/debug_log.hpp"
#include "base/files.hpp"
#include "base/host_clock.hpp"
#include "capture/provenance.hpp"
#include "collect/origins/python.hpp"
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

// A few operators on the CPU, which neither the program's modes nor a profiler of its own see.
constexpr const char* run_some_operators = R"(
import sys
import torch
if hasattr(sys, "_warpgauge_make_way") or not torch.autograd._profiler_enabled():
    with torch._C._DisableTorchDispatch(), torch._C.DisableTorchFunction():
        x = torch.ones(2, 2, dtype=torch.float32, device="cpu")
        for _ in range(30):
            (x + x).t().unsqueeze(0)
)";

std::atomic<bool> watching{false};
// Each is kept for good, since another thread may still be calling it.
std::atomic<const std::function<bool()>*> starts_watching{nullptr};
std::atomic<std::uint64_t> observed_ranges{0};
std::atomic<std::uint64_t> observer_overhead_ns{0};  // of one range, outside our callbacks

// The least of a few runs, without the overhead that is counted anyway.
double time_of_some_operators() {
  double least = HUGE_VAL;
  for (int run = 0; run < 3; ++run) {
    const std::uint64_t start = host_time() - overhead::total();
    run_in_python(run_some_operators);
    least = std::min(least, static_cast<double>(host_time() - overhead::total() - start));
  }
  return least;
}

// Most of the observer's work is PyTorch's, where no clock of ours runs. So its cost is measured once.
void start_observer() {
  if (!overhead::is_counted()) return run_in_python(name_operators);
  const std::uint64_t start = host_time() - overhead::total();
  observer_overhead_ns = 0;
  const double plain = time_of_some_operators();
  run_in_python(name_operators);
  const double observed = time_of_some_operators();
  const std::uint64_t before = observed_ranges;
  run_in_python(run_some_operators);
  const std::uint64_t ranges = observed_ranges - before;
  if (ranges > 0 && observed > plain) observer_overhead_ns = static_cast<std::uint64_t>(observed - plain) / ranges;
  debug_log("PyTorch's observer adds ", observer_overhead_ns.load(), " ns to an operator");
  if (const std::uint64_t end = host_time() - overhead::total(); end > start) overhead::add(end - start);
}

// Never destroyed: a thread may launch from the destructors of its other objects.
TorchRanges& operators() {
  thread_local auto& ranges = *new TorchRanges;
  return ranges;
}

bool has_torch() {
  void* library = dlopen("libtorch_python.so", RTLD_LAZY | RTLD_NOLOAD);
  return library != nullptr && dlclose(library) == 0;
}

bool is_ours_or_nvidias(std::string_view module) {
  const std::string name(module.substr(module.rfind('/') + 1));
  return name.starts_with("libwarpgauge") || is_nvidia_library(name);
}

std::vector<Origin::Frame> native_frames() {
  constexpr std::size_t most_kept = 16;
  static const std::string& program = *new std::string(own_executable().string());
  std::array<void*, 64> addresses{};
  std::vector<Origin::Frame> frames;
  const auto depth = static_cast<std::size_t>(backtrace(addresses.data(), addresses.size()));
  for (void* address : std::span(addresses).first(depth)) {
    Dl_info info{};
    link_map* module = nullptr;
    if (frames.size() == most_kept) break;
    if (dladdr1(address, &info, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP) == 0) continue;
    if (is_ours_or_nvidias(module->l_name)) continue;
    // The call stands before the address that it returns to.
    frames.push_back({module->l_name[0] == 0 ? program : module->l_name,
                      reinterpret_cast<std::uint64_t>(address) - module->l_addr - 1});
  }
  return frames;
}

}  // namespace

void watch_operators() {
  if (has_torch() && !watching.exchange(true)) call_in_python_soon(start_observer);
}

void watch_operators_in_range(std::function<bool()> is_selected) {
  static auto& kept = *new std::list<std::function<bool()>>;
  starts_watching = &kept.emplace_back(std::move(is_selected));
}

void stop_watching_operators() {
  starts_watching = nullptr;
  if (watching.exchange(false)) call_in_python_soon([] { run_in_python(make_way); });
}

void note_own_range() {
  const auto* is_selected = starts_watching.load();
  if (is_selected != nullptr && !watching && python::is_running() && (*is_selected)()) watch_operators();
}

bool enter_range(const std::string& name, bool by_observer) {
  const bool is_own = operators().enter(name, by_observer, watching ? python_caller : TorchRanges::FindCaller());
  if (!is_own) {
    ++observed_ranges;
    overhead::add(observer_overhead_ns);
  }
  return is_own;
}

bool leave_range(bool by_observer) { return operators().leave(by_observer); }

Origin current_origin() {
  if (auto known = operators().origin(python_caller)) return std::move(*known);
  return {.frames = native_frames()};
}

}  // namespace warpgauge
