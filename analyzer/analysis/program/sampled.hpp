#pragma once

#include <span>

#include "analysis/program/jobs.hpp"

namespace warpgauge {

// The sampled metrics of one device of one process.
struct SampledSeries {
  SampledSeries(const Catalog& catalog, const Trace& of, const Samples& raw);

  // The half-open range of indices of the samples that overlap [start, end).
  [[nodiscard]] std::pair<std::size_t, std::size_t> during(std::uint64_t start, std::uint64_t end) const;
  // Whether no sample is missing between this one and the one before.
  [[nodiscard]] bool follows_on(std::size_t sample) const;
  // The parts of [start, end) for which samples are missing.
  [[nodiscard]] std::vector<std::pair<std::uint64_t, std::uint64_t>> lost(std::uint64_t start, std::uint64_t end) const;
  [[nodiscard]] double length(std::size_t sample) const {
    return static_cast<double>(samples->ends[sample] - samples->starts[sample]);
  }
  [[nodiscard]] double overlap(std::size_t sample, const Work& work) const;

  const Trace* trace;
  const Samples* samples;
  std::map<MetricId, std::vector<float>> values;  // one value per sample; omits the metrics that this chip lacks
};

// The series of the device on which `work` ran, or null if that device was not sampled.
const SampledSeries* series_of(std::span<const SampledSeries> all, const Work& work);

// What the samples say of a job's launches.
struct SampledFigures {
  std::map<MetricId, double> values;  // time-weighted means; for byte metrics, the total per launch
  std::string verdict = "unknown", summary;
  std::string missing;            // why there are no values
  const Work* example = nullptr;  // the last launch that contributed to the values
  std::size_t launches = 0;       // how many contributed
  bool shared = false;            // concurrent work is included in the values
};

class JobSampler {
 public:
  JobSampler(const Catalog& catalog, std::span<const SampledSeries> series);

  [[nodiscard]] SampledFigures figures_of(const Job& job) const;
  // The time during which most SMs are idle, in a launch that fills the GPU at other times. 0 for any other launch.
  [[nodiscard]] double idle_phase_of(const Work& work) const;
  // The reason why the samples cannot describe `work`, or null if they can.
  [[nodiscard]] const char* flaw_of(const Work& work) const { return flaw_of(series_of(series_, work), work); }

 private:
  [[nodiscard]] const char* flaw_of(const SampledSeries* series, const Work& work) const;

  const Catalog& catalog_;
  std::span<const SampledSeries> series_;
  double fewest_samples_, idle_below_, full_above_;
};

}  // namespace warpgauge
