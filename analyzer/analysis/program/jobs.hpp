#pragma once

#include "analysis/program/gpu_work.hpp"
#include "definitions/catalog.hpp"

namespace warpgauge {

// Launches of one kernel and shape in one process that take about the same time. A library's persistent kernel has one
// shape for every size of its input.
struct Job {
  std::vector<const Work*> launches;  // not empty; in the order in which they were made
  double total = 0, shortest = 0, longest = 0;

  [[nodiscard]] const Work& first() const { return *launches.front(); }
};

// Tells which durations are those of one job.
class Likeness {
 public:
  explicit Likeness(const Catalog& catalog);
  [[nodiscard]] bool are_alike(double a, double b) const { return std::max(a, b) <= std::min(a, b) * ratio_ + margin_; }

 private:
  double ratio_, margin_;
};

// Of the chosen kernels, the longest in total first.
std::vector<Job> find_jobs(const Catalog& catalog, const std::vector<DeviceWork>& devices);

}  // namespace warpgauge
