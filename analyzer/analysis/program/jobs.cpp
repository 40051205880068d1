#include "analysis/program/jobs.hpp"

#include "analysis/metrics/evaluator.hpp"

namespace warpgauge {

Likeness::Likeness(const Catalog& catalog)
    : ratio_(constant(catalog, "job_ratio")), margin_(constant(catalog, "job_margin")) {}

std::vector<Job> find_jobs(const Catalog& catalog, const std::vector<DeviceWork>& devices) {
  const Likeness likeness(catalog);
  std::vector<Job> jobs;
  for (const DeviceWork& device : devices) {
    std::vector<std::vector<const Work*>> by_shape(device.trace->kernels.size());
    for (const Work& work : device.work) {
      if (work.is_kernel() && work.chosen) by_shape[work.event->subject].push_back(&work);
    }
    for (auto& launches : by_shape) {
      std::stable_sort(launches.begin(), launches.end(),
                       [](auto* a, auto* b) { return a->duration() < b->duration(); });
      for (const Work* work : launches) {
        if (work == launches.front() || !likeness.are_alike(jobs.back().shortest, work->duration()))
          jobs.push_back({.shortest = work->duration()});
        jobs.back().launches.push_back(work);
        jobs.back().total += jobs.back().longest = work->duration();
      }
    }
  }
  for (Job& job : jobs)
    std::sort(job.launches.begin(), job.launches.end(),
              [](auto* a, auto* b) { return a->like_before < b->like_before; });
  std::stable_sort(jobs.begin(), jobs.end(), [](const Job& a, const Job& b) { return a.total > b.total; });
  return jobs;
}

}  // namespace warpgauge
