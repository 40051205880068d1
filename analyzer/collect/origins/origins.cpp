#include "collect/origins/origins.hpp"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>

#include <atomic>
#include <span>

#include "base/files.hpp"
#include "capture/provenance.hpp"
#include "collect/origins/python.hpp"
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
  if (has_torch() && !watching.exchange(true)) run_in_python_soon(name_operators);
}

void stop_watching_operators() {
  if (watching.exchange(false)) run_in_python_soon(make_way);
}

bool enter_range(const std::string& name, bool by_observer) {
  return operators().enter(name, by_observer, watching ? python_caller : TorchRanges::FindCaller());
}

bool leave_range(bool by_observer) { return operators().leave(by_observer); }

Origin current_origin() {
  if (auto known = operators().origin(python_caller)) return std::move(*known);
  return {.frames = native_frames()};
}

}  // namespace warpgauge
