#pragma once

// Measuring a program, for the command line and any other caller. Nothing here prints.

#include "analysis/experiments/address_planner.hpp"
#include "analysis/experiments/planner.hpp"
#include "analysis/metrics/plan.hpp"
#include "run/launcher/profiler.hpp"
#include "run/preconditions.hpp"

namespace warpgauge {

// Callbacks through which a long operation reports to its caller before it returns.
struct Listener {
  std::function<void(const std::string&)> progress = [](const std::string&) {};  // an empty text clears it
  std::function<void(const std::string&)> notice = [](const std::string&) {};
  std::function<void(const std::string&)> warning = [](const std::string&) {};
  Strings suggestions;  // names to suggest if the program to run is not found
};

struct Settings {
  ExperimentChoice experiments = ExperimentChoice::most_to_gain;
  AddressChoice addresses = AddressChoice::cheap_ones;
  bool reads_counters = true;
  Selection selection;
  bool application_replay = false;
  std::optional<bool> evict_l2;  // defaults to true for kernel replay, and false for application replay
  double timeout_seconds = Request().timeout_seconds;
  double budget_seconds = 0;  // 0: no limit
  bool kill = false, defer = true, no_rerun = false, rerun = false, nvtx = false, whole_sources = false;
  bool needs_spread = true;  // time several replays to get the duration's spread; if false, time one
  Listener listener;
};

// Runs and measures the program. Anything that could not be measured is listed in the capture's problems. Throws Error
// if nothing can be measured.
Capture measure(const Catalog& catalog, const Contents& contents, const Settings& settings, const Strings& command,
                const SpawnOptions& spawn);

// The two steps of `measure`, for a caller that modifies the Profile in between. The catalog and the contents must
// outlive the Profile.
Profile make_profile(const Catalog& catalog, const Contents& contents, const Settings& settings, const Strings& command,
                     const SpawnOptions& spawn);
Capture run_measurement(const Profile& profile, const Contents& contents);
// For measuring from inside the program. This `make_profile` sets no command, and `labelled` records in the capture the
// version, sections and filters with which it was made.
Profile make_profile(const Catalog& catalog, const Contents& contents, const Settings& settings);
Capture labelled(Capture capture, const Profile& profile, const Contents& contents);

// Adds the environment variables that the collector reads.
SpawnOptions for_collector(SpawnOptions spawn);

inline constexpr const char* collector_file = "libwarpgauge_inject.so";

}  // namespace warpgauge
