#pragma once

// The options of the commands that run a program.

#include "options/options.hpp"

namespace warpgauge {

struct MeasureOptions {
  void add(OptionParser& parser);
  // Subsets of the options that `add` registers.
  void add_limits(OptionParser& parser);
  void add_window(OptionParser& parser);
  void add_saving(OptionParser& parser);
  // Checks the options and the output file, before the program starts.
  void check(const OptionParser& parser, bool runs_program, const std::vector<Path>& others);
  [[nodiscard]] Settings settings(Listener listener) const;

  Settings chosen;
  SelectionOptions selection;
  std::string experiments, addresses, replay_mode = "kernel", cache_control, output;
  double delay = 0, duration = 0;
  bool force = false;
};

void add_seconds_option(OptionParser& parser, const std::string& flag, double& into, const char* help);
void add_debug_log_option(OptionParser& parser);

}  // namespace warpgauge
