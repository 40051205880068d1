#pragma once

// Measuring a program, for the command line and any other caller. Nothing here prints.

#include "analysis/metrics/plan.hpp"
#include "run/launcher/profiler.hpp"
#include "run/preconditions.hpp"

namespace warpgauge {

// How a caller hears of the work before it has the result.
struct Listener {
  std::function<void(const std::string&)> progress = [](const std::string&) {};  // an empty text clears it
  std::function<void(const std::string&)> notice = [](const std::string&) {};
  std::function<void(const std::string&)> warning = [](const std::string&) {};
  Strings other_words;  // what the name of a program that does not exist may be a slip for
};

struct Settings {
  Selection selection;
  bool application_replay = false;
  std::optional<bool> evict_l2;  // by default, with kernel replay
  double timeout_seconds = Request().timeout_seconds;
  double budget_seconds = 0;  // 0: no limit
  bool kill = false, defer = true, no_rerun = false, nvtx = false, whole_sources = false;
  bool needs_spread = true;  // of the duration; otherwise one replay is timed
  Listener listener;
};

// Whatever could not be measured is among the capture's problems. Throws Error if nothing can be.
Capture measure(const Catalog& catalog, const Contents& contents, const Settings& settings, const Strings& command,
                const SpawnOptions& spawn);

// The two halves of that, for a caller that changes the profile. It refers to the catalog and the contents.
Profile make_profile(const Catalog& catalog, const Contents& contents, const Settings& settings, const Strings& command,
                     const SpawnOptions& spawn);
Capture run_measurement(const Profile& profile, const Contents& contents);
// For a caller that is the program itself: a profile without a command, and a capture that says what it was made for.
Profile make_profile(const Catalog& catalog, const Contents& contents, const Settings& settings);
Capture labelled(Capture capture, const Profile& profile, const Contents& contents);

// With the variables that the collector reads.
SpawnOptions for_collector(SpawnOptions spawn);

inline constexpr const char* collector_file = "libwarpgauge_inject.so";

}  // namespace warpgauge
