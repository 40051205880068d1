#pragma once

// What the probes share with application replay.

#include "capture/capture.hpp"

namespace warpgauge {

// Adds to the launch's counters. Marks it as incomplete if a plain count has no value, which means that a pass was
// lost.
void set_counters(Launch& launch, const Values& values);
Problem no_instruction_counts();
std::uint64_t total_of(const InstructionTable& table);

}  // namespace warpgauge
