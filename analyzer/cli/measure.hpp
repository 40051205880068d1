#pragma once

// Running a program under the collector, for the commands that do.

#include "analysis/plan.hpp"
#include "cli/options.hpp"
#include "launcher/profiler.hpp"

namespace warpgauge {

struct MeasureOptions {
  void add(OptionParser& parser);
  // Checks the options and the output file, before the program starts.
  void check();
  void save(const Capture& capture) const;

  SelectionOptions selection;
  std::string replay_mode = "kernel", cache_control, output;
  double timeout_seconds = Request().timeout_seconds;
  bool force = false, kill = false, defer = true, no_rerun = false, import_source = false, nvtx = false;
};

// A file that is installed beside the program, in lib/warpgauge.
Path private_file(const std::string& name);
// Throws if the program is missing (InputError) or there is no GPU (MeasureError).
void require_runnable(const Strings& command, const Path& folder = {});

// The chip is not known before the program starts, but a counter that no chip has is surely a mistake.
void require_known_counters(const Catalog& catalog, Strings counters);
Strings command_names();

Capture measure(const Catalog& catalog, const Contents& contents, const MeasureOptions& options, const Strings& command,
                const SpawnOptions& spawn);

// Prints what went wrong in the run, on stderr.
void say_problems(const Report& report);

}  // namespace warpgauge
