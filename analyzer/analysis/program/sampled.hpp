#pragma once

#include <span>

#include "analysis/program/jobs.hpp"

namespace warpgauge {

// The sampled metrics of one device of one process.
struct SampledSeries {
  SampledSeries(const Catalog& catalog, const Trace& of, const Samples& raw);

  // The samples that overlap this time.
  [[nodiscard]] std::pair<std::size_t, std::size_t> during(std::uint64_t start, std::uint64_t end) const;
  // Whether no sample is missing between this one and the one before.
  [[nodiscard]] bool follows_on(std::size_t sample) const;
  // The parts of this time whose samples are missing.
  [[nodiscard]] std::vector<std::pair<std::uint64_t, std::uint64_t>> lost(std::uint64_t start, std::uint64_t end) const;
  [[nodiscard]] double length(std::size_t sample) const {
    return static_cast<double>(samples->ends[sample] - samples->starts[sample]);
  }
  [[nodiscard]] double overlap(std::size_t sample, const Work& work) const;

  const Trace* trace;
  const Samples* samples;
  std::map<MetricId, std::vector<float>> values;  // one a sample; without the metrics that this chip lacks
};

// Null if it has none.
const SampledSeries* series_of(std::span<const SampledSeries> all, const Work& work);

// What the samples say of a job's launches.
struct SampledFigures {
  std::map<MetricId, double> values;  // means over its time; of bytes, the sum for one launch
  std::string verdict = "unknown", summary;
  std::string missing;            // why there are no values
  const Work* example = nullptr;  // the last launch that counted
  bool shared = false;            // other work ran beside it, and is in the values too
};

class JobSampler {
 public:
  JobSampler(const Catalog& catalog, std::span<const SampledSeries> series);

  [[nodiscard]] SampledFigures figures_of(const Job& job) const;
  // The time for which a launch that elsewhere fills the GPU leaves most SMs without work.
  [[nodiscard]] double idle_phase_of(const Work& work) const;

 private:
  // Why its samples do not describe it, or null.
  [[nodiscard]] const char* flaw_of(const SampledSeries* series, const Work& work) const;

  const Catalog& catalog_;
  std::span<const SampledSeries> series_;
  double fewest_samples_, idle_below_, full_above_;
};

}  // namespace warpgauge
