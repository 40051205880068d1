#include "collect/probes/time_budget.hpp"

#include "collect/probes/round_schedule.hpp"

namespace warpgauge {

Problem TimeBudget::problem(const std::string& missing) const {
  return {ProblemCode::time_budget, concat(missing, " within the --time-budget of ", whole_, " s."),
          "Raise it, or select fewer launches."};
}

void ReplayCost::add(double kernel, double run) {
  kernels += kernel;
  runs += std::max(kernel, run);
  ++launches;
}

double ReplayCost::of_passes(std::uint32_t passes) const {
  const double pass = (pass_ns + launch_in_pass_ns * static_cast<double>(launches)) / 1e9 + runs;
  return passes == 0 ? 0 : batch_ns / 1e9 + passes * pass;
}

double ReplayCost::of_instruction_counts() const {
  constexpr double patching = 0.01;
  constexpr double likely_slowdown = 50;
  return patching * static_cast<double>(launches) + likely_slowdown * kernels + runs;
}

Frugality make_do(const TimeBudget& budget, const ReplayCost& cost, const std::vector<std::uint32_t>& passes,
                  bool wants_instructions) {
  const auto fits = [&](std::uint32_t count, bool instructions) {
    return budget.allows(instructions ? cost.of_passes(std::max(count, safe_pass_count)) + cost.of_instruction_counts()
                                      : cost.of_passes(count));
  };
  Frugality chosen;
  chosen.count_instructions = wants_instructions && !passes.empty() && fits(passes.front(), true);
  for (std::size_t i = 0; i < passes.size(); ++i) {
    if (fits(passes[i], chosen.count_instructions)) chosen.counters = i;
  }
  return chosen;
}

}  // namespace warpgauge
