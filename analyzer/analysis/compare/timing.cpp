#include "analysis/compare/timing.hpp"

namespace warpgauge {
namespace {

constexpr double spreads_of_noise = 3;
constexpr double most_noise = 0.15;
constexpr double timer_noise_ns = 1500;
// The clock frequency is computed as cycles divided by duration. This is the assumed error of that duration, which
// matters for short kernels.
constexpr double clock_noise_ns = 1000;
// A larger difference between clock readings points to a shared GPU: with one other busy process, a long kernel's clock
// reads about half its true value.
constexpr double most_clock_drift = 0.3;

std::optional<double> number_of(const Value& value) {
  return value.present() ? std::optional(value.number) : std::nullopt;
}

// The fraction by which the same number of cycles takes longer at the later clock, less the error of the readings.
double clock_gap(const Timing& earlier, const Timing& later) {
  if (!earlier.clock_hz || !later.clock_hz || *later.clock_hz <= 0) return 0;
  const double noise = clock_noise_ns / std::max(std::min(earlier.nanoseconds, later.nanoseconds), 1.0);
  return std::max(0.0, *earlier.clock_hz / *later.clock_hz - 1 - noise);
}

}  // namespace

const LaunchReport* Timing::typical_launch(const Report& report, const KernelSummary& kernel) {
  std::vector<std::pair<double, const LaunchReport*>> timed;
  for (const LaunchReport* launch : kernel.launches) {
    const Value& duration = launch->metrics->value(report.role("steady_duration"));
    if (launch->launch->status != Status::skipped && duration.number > 0) timed.emplace_back(duration.number, launch);
  }
  std::sort(timed.begin(), timed.end());
  return timed.empty() ? nullptr : timed[timed.size() / 2].second;
}

std::optional<Timing> Timing::of(const Report& report, const KernelSummary& kernel) {
  const LaunchReport* launch = typical_launch(report, kernel);
  if (launch == nullptr) return std::nullopt;
  const auto value = [&](const char* role) { return launch->metrics->value(report.role(role)); };
  return Timing{value("steady_duration").number,  number_of(value("steady_spread")),
                number_of(value("steady_clock")), launch->device->name,
                launch->launch->cache_control,    has_code(launch->launch->notes, NoteCode::shared_gpu)};
}

std::optional<Timing> Timing::of_all(const Report& report) {
  std::optional<Timing> longest;
  double sum = 0;
  for (const KernelSummary& kernel : report.gated_kernels()) {
    std::optional<Timing> timing = of(report, kernel);
    if (!timing) continue;
    sum += timing->nanoseconds *= static_cast<double>(kernel.launches.size());
    if (!longest || timing->nanoseconds > longest->nanoseconds) longest = timing;
  }
  if (longest) longest->nanoseconds = sum;
  return longest;
}

std::string Timing::incomparable_with(const Timing& later) const {
  if (clock_hz.has_value() != later.clock_hz.has_value()) return "only one of the two was timed with counters";
  if (device != later.device) return concat("the devices differ (", device, " and ", later.device, ")");
  return cache_control != later.cache_control ? "the cache modes differ" : "";
}

bool Timing::clocks_are_far_apart(const Timing& other) const {
  return std::max(clock_gap(*this, other), clock_gap(other, *this)) > most_clock_drift;
}

double Timing::tolerance(const Timing& later, double least_share) const {
  const double noise = std::min(most_noise, spreads_of_noise * std::max(spread.value_or(0), later.spread.value_or(0)));
  return nanoseconds * ((1 + std::max(least_share, noise)) * (1 + clock_gap(*this, later)) - 1) + timer_noise_ns;
}

Timing::Change Timing::change_to(const Timing& later, double least_share) const {
  // The tolerance for noise is capped at `most_noise`. If the spread is too large for that cap, accept a change only if
  // the whole middle half of the repeats shows it.
  const double later_spread = later.spread.value_or(0);
  const double doubt = spreads_of_noise * later_spread > most_noise ? later.nanoseconds * later_spread / 2 : 0;
  const double rise = later.nanoseconds - nanoseconds;
  if (rise - doubt > tolerance(later, least_share)) return Change::slower;
  if (rise + doubt > tolerance(later, least_share)) return Change::scattered;
  // If the earlier duration includes the time slices of other processes, it is too long and would hide a slowdown. So
  // compare the cycles as well.
  const double gain = clock_gap(later, *this);
  if (gain > (shared_gpu || later.shared_gpu ? 0 : most_clock_drift) &&
      rise + later.nanoseconds * gain > tolerance(later, least_share))
    return Change::more_cycles;
  return -rise - doubt > later.tolerance(*this, least_share) ? Change::faster : Change::none;
}

}  // namespace warpgauge
