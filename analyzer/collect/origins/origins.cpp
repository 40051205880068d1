#include "collect/origins/origins.hpp"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>

#include <span>

#include "base/files.hpp"
#include "base/host_clock.hpp"
#include "capture/provenance.hpp"
#include "collect/origins/observer_cost.hpp"
#include "collect/origins/python_caller.hpp"
#include "collect/origins/torch_observer.hpp"
#include "collect/origins/torch_ranges.hpp"

namespace warpgauge {
namespace {

// Never destroyed: a thread may launch from the destructors of its other objects.
TorchRanges& operators() {
  thread_local auto& ranges = *new TorchRanges;
  return ranges;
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

std::optional<Origin> caller_of_operator(std::string_view operation) {
  if (is_calibrating_observer()) return std::nullopt;
  const std::uint64_t start = host_time();
  std::optional<Origin> caller = python::caller({operation, true});
  note_stack_read(host_time() - start);
  return caller;
}

}  // namespace

bool enter_range(const std::string& name, bool by_observer) {
  const bool is_own = operators().enter(
      name, by_observer, watches_operators() ? caller_of_operator : TorchRanges::FindCaller(), torch_nesting());
  if (!is_own) note_observed_range(name);
  note_inside_observed_range(operators().is_inside_observed_range());
  return is_own;
}

bool leave_range(bool by_observer) {
  const bool is_own = operators().leave(by_observer);
  note_inside_observed_range(operators().is_inside_observed_range());
  return is_own;
}

Origin current_origin(std::string_view kernel) {
  if (const Origin* known = operators().origin()) return *known;
  if (auto in_python = python::caller({kernel})) return std::move(*in_python);
  return {.frames = native_frames()};
}

std::optional<Origin> origin_in_later_backward_pass() {
  const Origin* known = TorchRanges::lacked_a_forward_pass() ? operators().origin() : nullptr;
  return known != nullptr && !known->backward.empty() ? std::optional(*known) : std::nullopt;
}

}  // namespace warpgauge
