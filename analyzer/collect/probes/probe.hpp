#pragma once

// A probe is one way to measure saved launches. To add one, give it a file and a `ProbeResult`, and list it in
// replay_launches.cpp.

#include <memory>
#include <optional>

#include "collect/probes/replayer.hpp"

namespace warpgauge {

// What a probe adds to the launches' records. A time budget that is too small for all serves them in this order.
enum class ProbeResult { timings, counters, instruction_counts, pc_samples };

// How much of its work a probe is to do: all, none, or one of the reduced extents that it offers, numbered from 1.
using Extent = std::size_t;
inline constexpr Extent no_extent = 0;
inline constexpr Extent full_extent = SIZE_MAX;

// What a probe may ask about the others.
class Schedule {
 public:
  virtual ~Schedule() = default;
  // Of all probes together, if these launches were the only ones left.
  [[nodiscard]] virtual double seconds_left(const LaunchIndices& launches) const = 0;
  [[nodiscard]] virtual bool includes(ProbeResult result) const = 0;
};

// A failure that concerns some launches goes into their records. An exception skips all launches.
class Probe {
 public:
  Probe(Replayer& replayer, const Schedule& schedule) : replayer_(replayer), schedule_(schedule) {}
  virtual ~Probe() = default;

  [[nodiscard]] virtual ProbeResult gives() const = 0;
  // The probe runs only if an earlier one has given this.
  [[nodiscard]] virtual std::optional<ProbeResult> needs() const { return std::nullopt; }

  // Called once, before `cost`.
  virtual void prepare() {}
  // Estimates the seconds that the rest of its work on these launches will take.
  [[nodiscard]] virtual double cost(const LaunchIndices& launches, Extent extent) const = 0;
  // False if it gave nothing that another probe could build on.
  virtual bool run(Extent extent) = 0;
  // Called after all probes have run, and again for as long as any returns true.
  virtual bool run_next_round() { return false; }

  // The rest is called only if the time budget is too small for everything.

  // Work that is done in any case, and before the budget is divided, because the estimates depend on it.
  virtual void run_essential_part() {}
  // How many reduced extents it offers, in order of increasing cost.
  virtual Extent offer_extents() { return 0; }
  // What is missing at that extent, for the user: "PC samples". Empty if nothing is.
  [[nodiscard]] virtual std::string missing_at(Extent extent) const = 0;

 protected:
  Replayer& replayer_;
  const Schedule& schedule_;
};

std::unique_ptr<Probe> make_timing_probe(Replayer& replayer, const Schedule& schedule);
std::unique_ptr<Probe> make_sampling_probe(Replayer& replayer, const Schedule& schedule);
std::unique_ptr<Probe> make_counter_probe(Replayer& replayer, const Schedule& schedule);
std::unique_ptr<Probe> make_instruction_probe(Replayer& replayer, const Schedule& schedule);

}  // namespace warpgauge
