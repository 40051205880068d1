#include "run/launcher/callers.hpp"

#include <map>
#include <set>

#include "base/debug_log.hpp"
#include "capture/kernel_name.hpp"
#include "run/launcher/symbols.hpp"

namespace warpgauge {
namespace {

// Whether the function only forwards a launch: it belongs to the CUDA runtime or to a library compiled into the
// program, or is a kernel's host stub.
bool only_forwards_launch(const KernelName& function, const std::set<std::string>& kernels) {
  static const Strings libraries{"std", "thrust", "cub", "cutlass", "cuda", "cudart"};
  const std::string& name = function.function;
  return name.empty() || name.starts_with("cudaLaunch") || name.starts_with("cudaGraphLaunch") ||
         name.starts_with("libcudart") || name.starts_with("__") || kernels.contains(name) ||
         contains(libraries, outermost_scope_in(function.demangled));
}

}  // namespace

void name_callers(Trace& launches) {
  std::map<std::string, std::set<std::uint64_t>> wanted;
  for (const Origin& origin : launches.origins) {
    for (const auto& [module, offset] : origin.frames) wanted[module].insert(offset);
  }
  std::map<std::string, CodePlaces> places;
  for (const auto& entry : wanted)
    log_failure([&] { places[entry.first] = look_up_addresses(entry.first, entry.second); });
  std::set<std::string> kernels;
  for (const KernelShape& shape : launches.kernels) kernels.insert(KernelName(shape.mangled).function);

  for (Origin& origin : launches.origins) {
    std::vector<CodePlace> stack;
    for (const Origin::Frame& frame : std::exchange(origin.frames, {}))
      append(stack, places[frame.module][frame.offset]);
    const auto caller = std::find_if(stack.begin(), stack.end(), [&kernels](const CodePlace& place) {
      return !only_forwards_launch(KernelName(place.symbol), kernels);
    });
    if (caller == stack.end()) continue;
    origin = {.function = KernelName(caller->symbol).function, .file = caller->file, .line = caller->line};
  }
}

}  // namespace warpgauge
