#include "cli/measure.hpp"

#include <unistd.h>

#include "capture/capture_file.hpp"
#include "cupti/host.hpp"

namespace warpgauge {
namespace {

Request request_for(const Catalog& catalog, const Contents& contents, const MeasureOptions& options, const Plan& plan) {
  Request request;
  request.task = options.replay_mode == "application" ? Task::single_pass : Task::kernel_replay;
  request.selection = options.selection.selection();
  request.candidate_counters = plan.counters;
  request.collect_counters = !plan.counters.empty();
  request.count_instructions = plan.needs_instruction_counts;
  request.sample = contents.wants_samples();
  for (const Metric& metric : catalog.metrics) {
    if (metric.kind == Metric::Kind::instruction) request.instruction_counters.push_back(metric.name);
  }
  request.evict_l2 =
      options.cache_control.empty() ? request.task == Task::kernel_replay : options.cache_control == "all";
  request.defer = options.defer;
  request.kill = options.kill;
  request.timeout_seconds = options.timeout_seconds;
  return request;
}

}  // namespace

void require_known_counters(const Catalog& catalog, Strings counters) {
  std::erase_if(counters,
                [&catalog](const std::string& name) { return catalog.metrics[*catalog.find_metric(name)].built_in; });
  if (counters.empty()) return;
  Strings chips = known_chips();
  std::reverse(chips.begin(), chips.end());  // the newest have the most
  Strings nearby;
  for (const auto& name : chips) {
    std::unique_ptr<ChipCounters> chip;
    try {
      chip = open_chip(name);
    } catch (const MeasureError&) {
      continue;  // CUPTI lists chips that its Range Profiler does not serve
    }
    std::erase_if(counters, [&chip](const std::string& counter) { return chip->has(counter); });
    if (counters.empty()) return;
    const std::string& counter = counters.front();
    const std::string base = counter.substr(0, counter.find('.'));
    if (const auto description = chip->describe(base)) {
      nearby.clear();
      for (const auto& suffix : description->suffixes) nearby.push_back(base + suffix);
    } else if (name == "GH100" && did_you_mean(counter, nearby).empty()) {
      for (const auto& other : chip->base_names()) nearby.push_back(other + counter.substr(base.size()));
    }
  }
  const std::string& mention = catalog.metrics[*catalog.find_metric(counters.front())].first_mention;
  throw InputError(concat(mention, mention.empty() ? "" : ": ", "unknown metric '", counters.front(),
                          "': no GPU has this counter", did_you_mean(counters.front(), nearby)));
}

void MeasureOptions::add(OptionParser& parser) {
  selection.add_all(parser);
  parser.group("Measuring");
  parser.choice("--replay-mode", {"kernel", "application"}, replay_mode,
                "Replay the kernel (default), or run the program once for each pass");
  parser.choice("--cache-control", {"all", "none"}, cache_control,
                "Evict L2 before each pass (default: all; none with application replay)");
  const auto set_timeout = [this](const std::string& value) {
    constexpr double longest = 1e6;
    timeout_seconds = parse_number(value).value_or(0);
    if (timeout_seconds <= 0 || timeout_seconds > longest)
      throw InputError(concat("--timeout takes a positive number of seconds, not '", value, "'"));
  };
  parser.custom("--timeout", "SECONDS", set_timeout, "Skip a launch that takes longer than this (default: 10)");
  parser.yes_no("--kill", kill, "End the program once -c launches are measured");
  parser.yes_no("--defer", defer, "With no: finish measuring each launch before the program goes on");
  parser.flag("--no-rerun", no_rerun, "Never run the program a second time");
  parser.flag("--nvtx", nvtx, "Record the NVTX ranges around each launch");
  parser.text("-o,--export", "FILE", output, "Save the capture; %h, %p and %q{VARIABLE} are filled in");
  parser.flag("-f,--force-overwrite", force, "Replace that file if it exists");
  parser.yes_no("--import-source", import_source,
                "Store whole source files in the capture, and not only the kernels' lines");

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

void MeasureOptions::check() {
  const Selection checked = selection.selection();
  if (kill && checked.count == 0) throw InputError("--kill yes needs -c, to know when to end the program");
  if (no_rerun && (checked.only_final || replay_mode == "application")) {
    throw InputError(concat(checked.only_final ? "--last" : "--replay-mode application",
                            " runs the program again, which --no-rerun forbids"));
  }
  if (output.empty()) return;
  // A dot in a host's name is no extension.
  const bool has_extension = Path(output).has_extension() || output.starts_with("/dev/");
  output = expand_file_name(output) + (has_extension ? "" : ".wgcap");
  require_writable(output);
  if (!force && std::filesystem::is_regular_file(output))
    throw InputError(concat("'", output, "' exists; give -f to replace it"));
}

void MeasureOptions::save(const Capture& capture) const {
  if (output.empty()) return;
  // A run that found nothing must not replace an earlier capture.
  if (capture.launches.empty()) return say(concat("nothing was measured, so '", output, "' was not written"));
  write_file(output, encode_capture(capture));
  say(concat("saved ", output));
}

Path private_file(const std::string& name) {
  Path path = own_executable().parent_path().parent_path() / "lib/warpgauge" / name;
  if (!exists(path))
    throw MeasureError(
        concat("'", path.string(), "' is missing; install warpgauge whole, with its lib/warpgauge folder"));
  return path;
}

void require_runnable(const Strings& command, const Path& folder) {
  if (command.empty()) throw InputError("name the program to run; see --help");
  const std::string program = has_text(command[0], "/") ? (folder / command[0]).string() : command[0];
  if (!find_on_path(program)) {
    std::error_code ignored;
    std::string cause = "no such program";
    if (std::filesystem::exists(program, ignored))
      cause = has_text(program, "/") ? "it is not executable" : concat("it is not on the PATH; write ./", program);
    if (is_capture_file(program)) cause = concat("it is a capture; use 'warpgauge report ", program, "'");
    throw InputError(concat("cannot run '", command[0], "': ", cause,
                            has_text(program, "/") ? "" : did_you_mean(program, command_names())));
  }
  if (const auto why = why_no_gpu(false)) throw MeasureError(concat("cannot measure: ", *why, "."));
}

Capture measure(const Catalog& catalog, const Contents& contents, const MeasureOptions& options, const Strings& command,
                const SpawnOptions& spawn) {
  MetricIds needs = contents.needs(catalog);
  // Every run of application replay needs something to do, and SASS metrics need a counter pass between their uses.
  if (options.replay_mode == "application" || Plan(catalog, needs).needs_instruction_counts)
    needs.push_back(catalog.roles.at("duration"));
  const Plan candidates(catalog, needs);
  if (built_with_cuda() && !command.empty()) require_known_counters(catalog, candidates.counters);
  require_runnable(command, spawn.folder);

  Profile profile{command, spawn, private_file("libwarpgauge_inject.so"),
                  request_for(catalog, contents, options, candidates), !options.no_rerun};
  const Selection& selection = profile.request.selection;
  profile.nvtx = options.nvtx || !selection.nvtx_include.empty() || !selection.nvtx_exclude.empty();
  if (profile.nvtx && !built_with_nvtx())
    throw MeasureError("this warpgauge was built without NVTX's headers; install them and build again");
  profile.whole_sources = options.import_source;
  profile.plan = [&](const DeviceInfo& device) { return Plan(catalog, needs, &device.absent_counters).counters; };
  const Strings timers = Plan(catalog, {catalog.roles.at("duration")}).counters;
  if (timers.size() == 1) profile.duration_counter = timers.front();
  profile.progress = show_progress;
  profile.notice = say;
  profile.add_lines = add_lines_without_disassembler;
  Capture capture = profile_program(profile);
  capture.tool_version = WARPGAUGE_VERSION;
  for (const Section* section : contents.sections) capture.sections.push_back(section->id);
  if (capture.devices.empty()) {
    if (const auto why = why_no_gpu(true)) throw MeasureError(concat("cannot measure: ", *why, "."));
  }
  return capture;
}

void say_problems(const Report& report) {
  const auto& launches = report.capture.launches;
  const auto incomplete = std::count_if(launches.begin(), launches.end(),
                                        [](const Launch& launch) { return launch.status != Status::measured; });
  if (incomplete > 0) {
    const auto first = std::find_if(report.launches.begin(), report.launches.end(),
                                    [](const auto& l) { return l.launch->status != Status::measured; });
    say(concat(incomplete, " of ", counted(launches.size(), "launch"), " could not be measured in full. ",
               first->name->brief, ": ", printable(first->launch->problem)));
  }
  for (const auto& problem : report.problems) say(printable(problem));
  if (!report.capture.program_failure.empty()) say(concat("the program ", printable(report.capture.program_failure)));
}

}  // namespace warpgauge
