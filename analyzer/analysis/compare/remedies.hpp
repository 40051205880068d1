#pragma once

#include "analysis/compare/launch_kinds.hpp"

namespace warpgauge {

// A change to the program, and what it would save if it were the only one. Times are in nanoseconds.
struct Remedy {
  const Rule* rule = nullptr;  // of those with this remedy, the one that saves most
  double saves = 0;
  std::string message, advice, code;
  std::vector<std::string> kernels{};  // mangled; those with the most to save first
  const Origin* origin = nullptr;      // where it saves most
  bool has_other_origins = false;
};

// What the remedies save of one job's launches, or of the copies within the device. Where several apply to a launch,
// only the largest saving counts.
struct RemediedTime {
  double ns = 0;
  const Rule* rule = nullptr;  // that saves most
};

struct Remedies {
  Remedies() = default;
  Remedies(const Report& report, const LaunchKinds::FindLaunch& launch_for);

  std::vector<Remedy> all;                    // the largest saving first
  std::map<const Job*, RemediedTime> by_job;  // the copies' key is null
};

}  // namespace warpgauge
