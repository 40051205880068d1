#include "run/launcher/callers.hpp"

#include <map>
#include <set>

#include "base/debug_log.hpp"
#include "base/process.hpp"
#include "capture/kernel_name.hpp"

namespace warpgauge {
namespace {

struct Place {
  std::string symbol, file;
  std::uint32_t line = 0;
};
using Places = std::map<Origin::Frame, std::vector<Place>>;  // the innermost inlined call first

void look_up(const std::string& module, const std::set<std::uint64_t>& offsets, Places& places) {
  Strings command{"addr2line", "--addresses", "--functions", "--inlines", "-e", module};
  for (const std::uint64_t offset : offsets) command.push_back("0x" + hex_text(offset));
  const Strings lines = lines_of(run_tool(command));
  std::vector<Place>* frame = nullptr;
  for (std::size_t i = 0; i + 1 < lines.size(); ++i) {
    if (lines[i].starts_with("0x")) {
      frame = &places[{module, std::stoull(lines[i], nullptr, 16)}];
    } else if (frame != nullptr) {
      const std::string& where = lines[++i];
      const std::size_t colon = where.rfind(':');
      const auto line =
          static_cast<std::uint32_t>(parse_number(split(where.substr(colon + 1), ' ').front()).value_or(0));
      frame->push_back({lines[i - 1], line > 0 ? where.substr(0, colon) : "", line});
    }
  }
}

// The runtime, a library that is compiled into the program, or the host's stand-in for a kernel.
bool only_passes_it_on(const KernelName& function, const std::set<std::string>& kernels) {
  const std::string& name = function.function;
  const std::string qualified = function.demangled.substr(0, function.demangled.find(name));
  return name == "??" || name.starts_with("cuda") || name.starts_with("libcudart") || name.starts_with("__") ||
         kernels.contains(name) || has_text(qualified, "thrust::") || has_text(qualified, "cub::") ||
         has_text(qualified, "std::") || has_text(qualified, "cutlass::");
}

}  // namespace

void name_callers(Trace& launches) {
  std::map<std::string, std::set<std::uint64_t>> wanted;
  for (const Origin& origin : launches.origins) {
    for (const auto& [module, offset] : origin.frames) wanted[module].insert(offset);
  }
  Places places;
  for (const auto& entry : wanted) log_failure([&] { look_up(entry.first, entry.second, places); });
  std::set<std::string> kernels;
  for (const KernelShape& shape : launches.kernels) kernels.insert(KernelName(shape.mangled).function);

  for (Origin& origin : launches.origins) {
    std::vector<Place> stack;
    for (const Origin::Frame& frame : std::exchange(origin.frames, {})) append(stack, places[frame]);
    const auto caller = std::find_if(stack.begin(), stack.end(), [&kernels](const Place& place) {
      return !only_passes_it_on(KernelName(place.symbol), kernels);
    });
    if (caller == stack.end()) continue;
    origin = {.function = KernelName(caller->symbol).function, .file = caller->file, .line = caller->line};
  }
}

}  // namespace warpgauge
