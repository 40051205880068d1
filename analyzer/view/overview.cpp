#include "view/overview.hpp"

#include <span>

#include "analysis/metrics/units.hpp"
#include "view/launch.hpp"

namespace warpgauge {

// A large speed-up of a short kernel wins little, so launches are ranked by the time that they could save.
std::string largest_gains_text(const Report& report) {
  constexpr std::size_t most_named = 3;
  constexpr double least_share = 0.05;
  std::vector<std::pair<double, const LaunchReport*>> gains;
  for (const LaunchReport& launch : report.launches) {
    if (launch.findings.empty() || launch.findings.front().severity == Severity::info) continue;
    if (const Value& gain = launch.metrics->value(report.role("recoverable")); gain.number > 0)
      gains.emplace_back(gain.number, &launch);
  }
  std::stable_sort(gains.begin(), gains.end(), [](const auto& a, const auto& b) { return a.first > b.first; });
  Strings named;
  for (const auto& [gain, launch] : std::span(gains).first(std::min(most_named, gains.size()))) {
    if (gain >= least_share * gains.front().first)
      named.push_back(concat(title_of(*launch), " (", format_quantity(gain, "ns"), " a launch)"));
  }
  return named.empty() ? "" : join(named, ", ") + ".";
}

std::string spread_text(const KernelSummary& kernel) {
  return kernel.typical > 0 ? format_quantity((*kernel.longest - *kernel.shortest) / *kernel.typical, "share") : "n/a";
}

std::string slowest_text(const KernelSummary& kernel) {
  if (kernel.slowest == nullptr) return "";
  const std::string& rank = kernel.slowest->launch->rank;
  return rank.empty() ? concat('#', kernel.slowest->id) : "rank " + rank;
}

std::vector<const LaunchReport*> reported_launches(const Report& report, const std::vector<KernelSummary>& kernels,
                                                   bool per_kernel) {
  std::vector<const LaunchReport*> shown;
  if (per_kernel) {
    for (const KernelSummary& kernel : kernels)
      shown.push_back(kernel.slowest != nullptr ? kernel.slowest : kernel.launches.front());
  } else {
    for (const LaunchReport& launch : report.launches) shown.push_back(&launch);
  }
  return shown;
}

}  // namespace warpgauge
