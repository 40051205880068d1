#include "analysis/kernel/experiment_results.hpp"

#include <cmath>

namespace warpgauge {
namespace {

// The shortest run counts, since a disturbance only ever adds time. The next shortest shows how sure that is.
struct Shortest {
  explicit Shortest(std::vector<double> timings) {
    std::sort(timings.begin(), timings.end());
    ns = timings.front();
    doubt = timings[std::min<std::size_t>(1, timings.size() - 1)] - ns;
  }
  double ns, doubt;
};

std::optional<double> duration_with(const Experiment& experiment, double duration) {
  constexpr double event_overhead_ns = 6000;
  constexpr double event_jitter_ns = 200;
  constexpr double least_share = 0.005;
  if (experiment.timings.empty() || experiment.unchanged.empty() || !(duration > 0)) return std::nullopt;
  const Shortest before(experiment.unchanged);
  const Shortest after(experiment.timings);
  if (!(after.ns > 0 && before.ns > 0)) return std::nullopt;
  if (std::abs(before.ns - after.ns) <=
      std::max({before.doubt + after.doubt, least_share * before.ns, event_jitter_ns}))
    return duration;
  // The runner times with events, which add a few microseconds. Any further difference from the counters' duration is
  // one of the clock.
  const double scale = duration / std::clamp(duration, before.ns - event_overhead_ns, before.ns);
  return std::max(duration - (before.ns - after.ns) * scale, std::min(duration, after.ns) * least_share);
}

std::optional<Location> location_of(const Catalog& catalog, const ExperimentResult& result, const Launch& launch,
                                    const SourceProfile& source) {
  const FunctionCode* kernel = source.code->function_named(launch.mangled);
  std::map<std::size_t, double> weights;
  if (result.definition != nullptr && result.definition->instructions && source.has_counts && source.code->has_text) {
    const auto& by_row = source.sum_of(catalog.metrics[*result.definition->instructions]).by_row;
    weights.insert(by_row.begin(), by_row.end());
  }
  SourceProfile::Scores scores;
  for (const std::uint32_t offset : result.raw->offsets) {
    if (const auto row = source.code->row_at(kernel, offset))
      scores.emplace_back(*row, weights.contains(*row) ? weights[*row] : source.at_row(*row).executed);
  }
  return source.best_location(scores);
}

}  // namespace

ExperimentResults experiment_results(const Catalog& catalog, const Launch& launch, const SourceProfile* source,
                                     double duration) {
  ExperimentResults results;
  std::map<std::string, double> gains;
  for (const Experiment& experiment : launch.experiments) {
    ExperimentResult& result = results.emplace_back(ExperimentResult{
        &experiment, catalog.find_experiment(experiment.change), duration, duration_with(experiment, duration)});
    if (source != nullptr) result.location = location_of(catalog, result, launch, *source);
    if (!experiment.is_one_line) gains[experiment.change] = result.duration ? result.gain() : -HUGE_VAL;
  }
  const auto order = [&gains](const ExperimentResult& r) {
    return std::tuple(-gains[r.raw->change], std::string_view(r.raw->change), r.raw->is_one_line, !r.duration,
                      -r.gain());
  };
  std::stable_sort(results.begin(), results.end(), [&](const auto& a, const auto& b) { return order(a) < order(b); });
  return results;
}

const ExperimentResult* result_of(const ExperimentResults& results, std::string_view change) {
  const auto found = std::find_if(results.begin(), results.end(), [change](const ExperimentResult& result) {
    return result.raw->change == change && !result.raw->is_one_line && result.duration;
  });
  return found != results.end() ? &*found : nullptr;
}

std::optional<Location> costliest_line(const ExperimentResults& results, const ExperimentResult& whole) {
  constexpr double least_share = 0.2;
  constexpr double peer_share = 0.6;
  std::optional<Location> place;
  double least_gain = least_share * whole.gain();
  for (const ExperimentResult& line : results) {
    if (line.raw->change != whole.raw->change || !line.raw->is_one_line || !line.location || line.gain() <= least_gain)
      continue;
    if (place) {
      place->peers.push_back({line.location->file, line.location->text, line.location->line});
    } else {
      place = line.location;
      least_gain = peer_share * line.gain();
    }
  }
  return place;
}

}  // namespace warpgauge
