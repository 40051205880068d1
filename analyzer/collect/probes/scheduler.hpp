#pragma once

#include "collect/probes/probe.hpp"

namespace warpgauge {

// Runs probes on saved launches, within the time budget. It knows nothing of what they do.
class Scheduler final : public Schedule {
 public:
  explicit Scheduler(Replayer& replayer) : replayer_(replayer) {}

  // Probes run in the order in which they are added.
  void add(std::unique_ptr<Probe> probe) { entries_.push_back({std::move(probe)}); }
  void run();

  [[nodiscard]] double seconds_left(const LaunchIndices& launches) const override;
  [[nodiscard]] bool includes(ProbeResult result) const override;

 private:
  struct Entry {
    std::unique_ptr<Probe> probe;
    Extent extent = full_extent;
  };

  [[nodiscard]] bool fits_the_budget() const;
  void run_essential_parts();
  void divide_the_budget();
  void try_extent(Entry& entry, Extent extent);

  Replayer& replayer_;
  std::vector<Entry> entries_;
};

}  // namespace warpgauge
