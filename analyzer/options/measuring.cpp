#include "options/measuring.hpp"

#include "base/debug_log.hpp"

namespace warpgauge {

void add_debug_log_option(OptionParser& parser) {
  const auto open = [](const std::string& file) {
    require_writable(file);
    open_debug_log(file);
  };
  parser.custom("--debug-log", "FILE", open, "For a bug report: append every failed driver or CUPTI call to this file");
}

void add_seconds_option(OptionParser& parser, const std::string& flag, double& into, const char* help) {
  const auto set = [flag, &into](const std::string& value) {
    constexpr double longest = 1e6;
    into = parse_number(value).value_or(0);
    if (into <= 0 || into > longest)
      throw InputError(concat(flag, " takes a positive number of seconds, not '", value, "'"));
  };
  parser.custom(flag, "SECONDS", set, help);
}

void MeasureOptions::add_limits(OptionParser& parser) {
  add_seconds_option(parser, "--timeout", chosen.timeout_seconds,
                     "Skip a launch that takes longer than this (default: 10)");
  add_seconds_option(
      parser, "--time-budget", chosen.budget_seconds,
      "Limit the time that measuring adds: the most useful counters come first, and the rest are reported as missing");
  parser.choice("--experiments", {"auto", "yes", "no"}, experiments,
                "Time kernels without each suspect: those with most to gain (default), all, or none");
  parser.choice("--addresses", {"auto", "yes", "no"}, addresses,
                "Record which arrays each access touches, and how: where that is quick (default), always, or never");
  parser.yes_no("--defer", chosen.defer, "With no: finish measuring each launch before the program goes on");
  parser.flag("--no-rerun", chosen.no_rerun, "Never run the program a second time");
}

void MeasureOptions::add_window(OptionParser& parser) {
  add_seconds_option(parser, "--delay", delay, "Only what the program does from this long after its start");
  add_seconds_option(parser, "--duration", duration, "Report after this long, and leave the program running");
}

void MeasureOptions::add_saving(OptionParser& parser) {
  parser.text("-o,--export", "FILE", output, "Save the capture; %h, %p and %q{VARIABLE} are filled in");
  parser.flag("-f,--force-overwrite", force, "Replace that file if it exists");
  add_debug_log_option(parser);
}

void MeasureOptions::add(OptionParser& parser) {
  selection.add_all(parser);
  parser.group("Measuring");
  parser.choice("--replay-mode", {"kernel", "application"}, replay_mode,
                "Replay the kernel (default), or run the program once for each pass");
  parser.choice("--cache-control", {"all", "none"}, cache_control,
                "Evict L2 before each pass (default: all; none with application replay)");
  add_limits(parser);
  parser.yes_no("--counters", chosen.reads_counters,
                "With no: read no hardware counters, and count instructions and addresses instead");
  parser.yes_no("--kill", chosen.kill, "End the program once -c launches are measured");
  parser.flag("--nvtx", chosen.nvtx, "Record the NVTX ranges around each launch");
  parser.yes_no("--import-source", chosen.whole_sources,
                "Store whole source files in the capture, and not only the kernels' lines");
  add_saving(parser);

  parser.group("");
  const auto only = [&parser](const std::string& flag, const Strings& accepted, const std::string& otherwise) {
    const auto accept = [=](const std::string& value) {
      if (!contains(accepted, value)) throw InputError(concat(flag, " ", value, " is not supported: ", otherwise));
    };
    parser.custom(flag, "VALUE", accept, "");
  };
  only("--clock-control", {"none"},
       "warpgauge never changes clocks, and reports the one that it measured; use --clock-control none");
  only("--target-processes", {"all"},
       "every process that the program starts is profiled; narrow it with -k or --devices");
}

void MeasureOptions::check(const OptionParser& parser, bool runs_program, const std::vector<Path>& others) {
  if (!runs_program)
    parser.warn_no_effect(
        {"--replay-mode", "--cache-control", "--timeout", "--time-budget", "--kill", "--defer", "--no-rerun", "--rerun",
         "--delay", "--duration", "--experiments", "--addresses", "--counters", "--nvtx", "--import-source"},
        "on a capture");
  if (runs_program && replay_mode == "application")
    parser.warn_no_effect({"--defer"}, "with --replay-mode application");
  if (output.empty()) parser.warn_no_effect({"-f"}, "without -o");
  const Selection checked = selection.selection();
  if (chosen.kill && checked.count == 0) throw InputError("--kill yes needs -c, to know when to end the program");
  if (chosen.no_rerun && (checked.only_final || replay_mode == "application")) {
    throw InputError(concat(checked.only_final ? "--last" : "--replay-mode application",
                            " runs the program again, which --no-rerun forbids"));
  }
  if (chosen.no_rerun && chosen.rerun) throw InputError("--rerun runs the program again, which --no-rerun forbids");
  if (runs_program && (delay > 0 || duration > 0) && (chosen.rerun || !checked.from_start)) {
    throw InputError(concat("--delay and --duration cannot be combined with ",
                            chosen.rerun ? "--rerun: another run would have other launches in that window"
                                         : "--profile-from-start no, which chooses a window too"));
  }
  if (!runs_program) delay = duration = 0;
  const char* needs_memory = experiments == "yes"     ? "--experiments yes"
                             : addresses == "yes"     ? "--addresses yes"
                             : !chosen.reads_counters ? "--counters no"
                                                      : nullptr;
  if (runs_program && needs_memory != nullptr && replay_mode == "application")
    throw InputError(
        concat(needs_memory, " needs the saved memory of kernel replay, which --replay-mode application lacks"));
  if (runs_program && addresses == "no" && !chosen.reads_counters)
    throw InputError(
        "--counters no counts instructions with the address probe, which --addresses no forbids; for times alone, use "
        "--metrics duration");
  if (runs_program && chosen.budget_seconds > 0 && replay_mode == "application")
    throw InputError("--time-budget cannot bound the runs of --replay-mode application; ask for fewer --metrics");
  if (output.empty()) return;
  // Look for an extension before expanding %h, since a host name may contain dots.
  const bool has_extension = Path(output).has_extension() || output.starts_with("/dev/");
  output = expand_file_name(output) + (has_extension ? "" : ".wgcap");
  require_writable(output);
  require_distinct("-o", output, others);
  if (!force && std::filesystem::is_regular_file(output))
    throw InputError(concat("'", output, "' exists; give -f to replace it"));
}

Settings MeasureOptions::settings(Listener listener) const {
  Settings all = chosen;
  all.selection = selection.selection();
  all.selection.delay = delay;
  all.selection.duration = duration;
  all.application_replay = replay_mode == "application";
  if (!cache_control.empty()) all.evict_l2 = cache_control == "all";
  if (experiments == "yes") all.experiments = ExperimentChoice::all;
  if (experiments == "no") all.experiments = ExperimentChoice::none;
  if (addresses == "yes") all.addresses = AddressChoice::all;
  if (addresses == "no") all.addresses = AddressChoice::none;
  all.listener = std::move(listener);
  return all;
}

}  // namespace warpgauge
