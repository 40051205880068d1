#pragma once

#include <memory>
#include <vector>

#include "collect/measurer.hpp"
#include "collect/probes/time_budget.hpp"
#include "collect/snapshot/checkpoint.hpp"
#include "protocol/request.hpp"

namespace warpgauge {

struct SavedLaunch {
  std::shared_ptr<Kernel> kernel;
  std::unique_ptr<Checkpoint> checkpoint;
  // Seconds, first of the program's own launch and then of a replay. A run includes restoring its memory.
  double kernel_time = 0, run_time = 0;
};

// Replays the launches for everything that the request asks, all of them in each pass, fills in their records and
// puts memory back. Failures end up in the records. Only Unrecoverable is thrown.
void replay_launches(const Hardware& hardware, ChunkStore& store, const Request& request, Reporter& reporter,
                     TimeBudget& budget, std::vector<SavedLaunch>& launches, bool just_closed);

// Adds to its counters. Also marks the launch as incomplete if a plain count has no value, which means that its pass
// was lost.
void set_counters(Launch& launch, const Values& values);
Problem no_instruction_counts();
std::uint64_t total_of(const InstructionTable& table);

}  // namespace warpgauge
