#include "analysis/program/sampled.hpp"

#include "analysis/metrics/evaluator.hpp"

namespace warpgauge {

SampledSeries::SampledSeries(const Catalog& catalog, const Trace& of, const Samples& raw) : trace(&of), samples(&raw) {
  std::size_t sample = 0;
  Evaluator metrics(catalog, [&](const Metric& metric) {
    const auto column = std::find(raw.counters.begin(), raw.counters.end(), metric.name);
    if (column == raw.counters.end()) return Value{0, Absence::not_on_chip, "it was not sampled"};
    return Value::of(
        raw.values[sample * raw.counters.size() + static_cast<std::size_t>(column - raw.counters.begin())]);
  });
  const MetricIds wanted = catalog.sampled_metrics();
  for (; sample < raw.starts.size(); ++sample, metrics.forget()) {
    for (const MetricId id : wanted) {
      const Value& value = metrics.value(id);
      if (value.absence < Absence::not_collected) values[id].push_back(static_cast<float>(value.number));
    }
  }
  std::erase_if(values, [&raw](const auto& entry) { return entry.second.size() != raw.starts.size(); });
}

std::pair<std::size_t, std::size_t> SampledSeries::during(std::uint64_t start, std::uint64_t end) const {
  const auto first = std::upper_bound(samples->ends.begin(), samples->ends.end(), start) - samples->ends.begin();
  const auto last = std::lower_bound(samples->starts.begin(), samples->starts.end(), end) - samples->starts.begin();
  return {first, std::max(first, last)};
}

// CUPTI's timestamps shift slightly between readings, so a gap of less than half a sample does not count as a loss.
bool SampledSeries::follows_on(std::size_t sample) const {
  if (sample == 0 || sample == samples->starts.size()) return false;
  const auto gap = static_cast<double>(samples->starts[sample] - samples->ends[sample - 1]);
  return gap < std::min(length(sample - 1), length(sample)) / 2;
}

std::vector<std::pair<std::uint64_t, std::uint64_t>> SampledSeries::lost(std::uint64_t start, std::uint64_t end) const {
  std::vector<std::pair<std::uint64_t, std::uint64_t>> holes;
  const auto [first, last] = during(start, end);
  std::uint64_t covered = start;
  for (std::size_t i = first; i < last; covered = samples->ends[i++]) {
    if (samples->starts[i] > covered && !follows_on(i)) holes.emplace_back(covered, samples->starts[i]);
  }
  if (covered < end && !follows_on(last)) holes.emplace_back(covered, end);
  return holes;
}

double SampledSeries::overlap(std::size_t sample, const Work& work) const {
  return static_cast<double>(std::min(samples->ends[sample], work.event->end) -
                             std::max(samples->starts[sample], work.start));
}

const SampledSeries* series_of(std::span<const SampledSeries> all, const Work& work) {
  const auto found = std::find_if(all.begin(), all.end(), [&work](const SampledSeries& series) {
    return series.trace == work.trace && series.samples->device == work.event->device;
  });
  return found != all.end() ? &*found : nullptr;
}

JobSampler::JobSampler(const Catalog& catalog, std::span<const SampledSeries> series)
    : catalog_(catalog),
      series_(series),
      fewest_samples_(constant(catalog, "fewest_samples")),
      idle_below_(constant(catalog, "idle_phase")),
      full_above_(constant(catalog, "full_phase")) {}

const char* JobSampler::flaw_of(const SampledSeries* series, const Work& work) const {
  if (series == nullptr) return "counters were not sampled";
  const auto [first, last] = series->during(work.start, work.event->end);
  if (first < last && work.duration() < fewest_samples_ * series->length(last - 1)) return "too short for the interval";
  return first < last && series->lost(work.start, work.event->end).empty() ? nullptr : "its samples were lost";
}

SampledFigures JobSampler::figures_of(const Job& job) const {
  SampledFigures figures;
  const SampledSeries* series = series_of(series_, job.first());
  std::vector<const Work*> usable;
  for (const Work* work : job.launches) {
    const char* flaw = flaw_of(series, *work);
    if (flaw == nullptr) usable.push_back(work);
    if (flaw != nullptr && figures.missing.empty()) figures.missing = flaw;
  }
  if (usable.empty() || series == nullptr) return figures;
  figures.missing.clear();
  const auto overlapped = [](const Work* work) { return work->overlapped; };
  figures.shared = std::all_of(usable.begin(), usable.end(), overlapped);
  if (!figures.shared) std::erase_if(usable, overlapped);
  figures.example = usable.back();
  figures.launches = usable.size();

  Evaluator metrics(catalog_, [](const Metric&) { return Value{0, Absence::not_on_chip, "it was not sampled"}; });
  for (const auto& [id, values] : series->values) {
    const bool is_amount = catalog_.metrics[id].unit == "byte";
    double sum = 0;
    double time = 0;
    for (const Work* work : usable) {
      const auto [first, last] = series->during(work->start, work->event->end);
      for (std::size_t i = first; i < last; ++i) {
        sum += values[i] * series->overlap(i, *work) / (is_amount ? series->length(i) : 1);
        time += series->overlap(i, *work);
      }
    }
    metrics.assume(id, figures.values[id] = sum / (is_amount ? static_cast<double>(usable.size()) : time));
  }
  for (const Verdict& verdict : catalog_.sampled_verdicts) {
    if (!metrics.evaluate(verdict.remark.when).is_true()) continue;
    figures.verdict = verdict.name;
    figures.summary = metrics.fill(verdict.remark.text);
    break;
  }
  return figures;
}

double JobSampler::idle_phase_of(const Work& work) const {
  const SampledSeries* series = series_of(series_, work);
  if (series == nullptr || work.overlapped || flaw_of(series, work) != nullptr) return 0;
  const auto active = series->values.find(catalog_.roles.at("sampled_activity"));
  if (active == series->values.end()) return 0;
  const auto [first, last] = series->during(work.start, work.event->end);
  double idle = 0;
  bool fills = false;
  // Skip the first and last samples, which lie partly outside the launch.
  for (std::size_t i = first + 1; i + 1 < last; ++i) {
    fills = fills || active->second[i] > full_above_;
    if (active->second[i] < idle_below_) idle += series->length(i) * (1 - active->second[i]);
  }
  return fills ? idle : 0;
}

}  // namespace warpgauge
