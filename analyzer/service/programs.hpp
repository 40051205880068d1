#pragma once

// The operations that run a program.

#include "service/measurement.hpp"

namespace warpgauge {

Measurement profile(const Invocation& program, const ContentChoice& choice, const Settings& settings);

Measurement triage(const Invocation& program, const Strings& rule_folders, const Settings& settings);

struct TimelineSettings {
  bool samples_counters = true;
  std::uint64_t interval_ns = 0;  // 0: the interval grows with the length of the run
};
Measurement timeline(const Invocation& program, const Strings& rule_folders, const TimelineSettings& sampling,
                     const Settings& settings);

// A trace without counters, which needs no definitions.
Capture list_launches(const Invocation& program, const Settings& settings);

}  // namespace warpgauge
