#pragma once

#include "analysis/program/gpu_work.hpp"
#include "definitions/catalog.hpp"

namespace warpgauge {

// A job is a group of launches in one process that have the same kernel, the same shape and about the same duration.
// Duration is part of the key because a library's persistent kernel uses one shape for every problem size.
struct Job {
  std::vector<const Work*> launches;  // not empty; in the order in which they were made
  double total = 0, shortest = 0, longest = 0;

  [[nodiscard]] const Work& first() const { return *launches.front(); }
};

// Decides whether two durations are close enough to belong to the same job.
class Likeness {
 public:
  explicit Likeness(const Catalog& catalog);
  [[nodiscard]] bool are_alike(double a, double b) const { return std::max(a, b) <= std::min(a, b) * ratio_ + margin_; }

 private:
  double ratio_, margin_;
};

// Groups the launches of the selected kernels into jobs, sorted by total time, longest first.
std::vector<Job> find_jobs(const Catalog& catalog, const std::vector<DeviceWork>& devices);

}  // namespace warpgauge
