#include "collect/probes/scheduler.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace warpgauge {

void Scheduler::run() {
  for (const Entry& entry : entries_) entry.probe->prepare();
  if (!fits_the_budget()) {
    run_essential_parts();
    divide_the_budget();
  }
  std::set<ProbeResult> given;
  for (const auto& [probe, extent] : entries_) {
    const std::optional<ProbeResult> needed = probe->needs();
    if (extent == no_extent || (needed && !given.contains(*needed))) continue;
    if (probe->run(extent)) given.insert(probe->gives());
  }
  for (bool again = true; std::exchange(again, false);) {
    for (const Entry& entry : entries_) {
      if (given.contains(entry.probe->gives()) && entry.probe->run_next_round()) again = true;
    }
  }
}

double Scheduler::seconds_left(const LaunchIndices& launches) const {
  double seconds = 0;
  for (const auto& [probe, extent] : entries_) {
    if (extent != no_extent) seconds += probe->cost(launches, extent);
  }
  return seconds;
}

bool Scheduler::includes(ProbeResult result) const {
  return std::any_of(entries_.begin(), entries_.end(), [result](const Entry& entry) {
    return entry.probe->gives() == result && entry.extent != no_extent;
  });
}

bool Scheduler::fits_the_budget() const { return replayer_.budget.allows(seconds_left(replayer_.live())); }

// Nothing else is planned yet, so each probe's progress counts only its own work. All end with no extent.
void Scheduler::run_essential_parts() {
  for (Entry& entry : entries_) entry.extent = no_extent;
  for (Entry& entry : entries_) {
    entry.extent = full_extent;
    entry.probe->run_essential_part();
    entry.extent = no_extent;
  }
}

// In order of importance, each probe first gets its smallest extent, if that fits; then each gets its largest that
// fits.
void Scheduler::divide_the_budget() {
  struct Offer {
    Entry* entry;
    Extent largest;
  };
  std::multimap<ProbeResult, Offer> offers;
  for (Entry& entry : entries_) offers.emplace(entry.probe->gives(), Offer{&entry, entry.probe->offer_extents()});
  for (const auto& [result, offer] : offers) {
    if (offer.largest > 0) try_extent(*offer.entry, 1);
  }
  Strings missing;
  for (const auto& [result, offer] : offers) {
    for (Extent extent = 2; extent <= offer.largest; ++extent) try_extent(*offer.entry, extent);
    if (std::string text = offer.entry->probe->missing_at(offer.entry->extent); !text.empty())
      missing.push_back(std::move(text));
  }
  const Problem problem = replayer_.budget.problem(concat("Some of it (", join(missing, ", "), ") did not fit"));
  for (const std::size_t i : replayer_.live()) replayer_.record(i).fail(Status::partial, problem);
}

void Scheduler::try_extent(Entry& entry, Extent extent) {
  if (const auto needed = entry.probe->needs(); needed && !includes(*needed)) return;
  const Extent earlier = std::exchange(entry.extent, extent);
  if (!fits_the_budget()) entry.extent = earlier;
}

}  // namespace warpgauge
