#include "analysis/compare/timing.hpp"

namespace warpgauge {
namespace {

constexpr double spreads_of_noise = 3;
constexpr double most_noise = 0.15;
constexpr double timer_noise_ns = 1500;
// The clock is cycles over a duration, so it is off by about this much of a short kernel's time.
constexpr double clock_noise_ns = 1000;
// Beside one busy process, a long kernel's clock reads about half.
constexpr double most_clock_drift = 0.3;

std::optional<double> number_of(const Value& value) {
  return value.present() ? std::optional(value.number) : std::nullopt;
}

// How much longer the same cycles take at the later clock, as a share.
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
  // Where the tolerance could not follow the spread, the middle half of the repeats must agree.
  const double later_spread = later.spread.value_or(0);
  const double doubt = spreads_of_noise * later_spread > most_noise ? later.nanoseconds * later_spread / 2 : 0;
  const double rise = later.nanoseconds - nanoseconds;
  if (rise - doubt > tolerance(later, least_share)) return Change::slower;
  if (rise + doubt > tolerance(later, least_share)) return Change::scattered;
  // An earlier time that includes other processes' turns would hide any rise.
  const double gain = clock_gap(later, *this);
  if (gain > (shared_gpu || later.shared_gpu ? 0 : most_clock_drift) &&
      rise + later.nanoseconds * gain > tolerance(later, least_share))
    return Change::more_cycles;
  return -rise - doubt > later.tolerance(*this, least_share) ? Change::faster : Change::none;
}

}  // namespace warpgauge
