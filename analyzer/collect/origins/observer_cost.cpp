#include "collect/origins/observer_cost.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstdio>

#include "base/debug_log.hpp"
#include "base/host_clock.hpp"
#include "base/overhead.hpp"
#include "base/scope_exit.hpp"
#include "collect/origins/python_api.hpp"

namespace warpgauge {
namespace {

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

thread_local bool is_calibrating = false;
thread_local std::uint64_t observed_values = 0;
std::atomic<double> cost_of_a_value{0};  // in units of `time_to_format`

// The host's present speed, in nanoseconds for a fixed task. A core that shares its units with a busy neighbour can be
// 1.5 times slower from one moment to the next, and so is the observer.
double time_to_format() {
  double least = HUGE_VAL;
  for (int run = 0; run < 3; ++run) {
    std::array<char, 64> text{};
    const std::uint64_t start = host_time();
    for (int i = 0; i < 8; ++i) (void)std::snprintf(text.data(), text.size(), "[%d, %d, %d]", i, 100 * i, run);
    least = std::min(least, static_cast<double>(host_time() - start));
  }
  return std::max(least, 1.0);
}

// The time of the fastest of a few runs, without the overhead that is counted anyway, in units of `time_to_format`.
double cost_of_some_operators() {
  double least = HUGE_VAL;
  double unit = HUGE_VAL;
  for (int run = 0; run < 10; ++run) {
    const std::uint64_t start = host_time() - overhead::total();
    python::run_script(run_some_operators);
    least = std::min(least, static_cast<double>(host_time() - overhead::total() - start));
    unit = std::min(unit, time_to_format());
  }
  return least / unit;
}

}  // namespace

void calibrate_observer(const std::function<void()>& turn_on) {
  if (!overhead::is_counted() || cost_of_a_value > 0) return turn_on();
  is_calibrating = true;
  const ScopeExit end([] { is_calibrating = false; });
  const double plain = cost_of_some_operators();
  turn_on();
  const double observed = cost_of_some_operators();
  const std::uint64_t before = observed_values;
  python::run_script(run_some_operators);
  const std::uint64_t values = observed_values - before;
  // The observer is slower in a model than in this loop, because the model's code evicts it from the CPU's caches.
  constexpr double in_a_model = 1.15;
  if (values > 0 && observed > plain) cost_of_a_value = in_a_model * (observed - plain) / static_cast<double>(values);
  debug_log("PyTorch's observer takes ", std::lround(cost_of_a_value * time_to_format()),
            " ns for each value of a range's name");
}

bool is_calibrating_observer() { return is_calibrating; }

void note_observed_range(std::string_view name) {
  constexpr unsigned ranges_per_timing = 128;
  thread_local unsigned ranges = 0;
  thread_local double unit = 0;
  // Commas separate the values, as in "aten::mm, op_id = 7, sizes = [[2, 2], [2, 2]]".
  const auto values = static_cast<std::uint64_t>(std::count(name.begin(), name.end(), ','));
  observed_values += values;
  if (cost_of_a_value == 0) return;
  if (ranges++ % ranges_per_timing == 0) unit = time_to_format();
  overhead::add(static_cast<std::uint64_t>(cost_of_a_value * unit * static_cast<double>(values)));
}

// Reading a model's stack evicts the program's own code and data from the CPU's caches, which costs it about as much
// time again. A read that takes longer than `most_lost_ns` has waited, as for the GIL.
void note_stack_read(std::uint64_t ns) {
  constexpr std::uint64_t most_lost_ns = 30'000;
  overhead::add(std::min(ns, most_lost_ns));
}

}  // namespace warpgauge
