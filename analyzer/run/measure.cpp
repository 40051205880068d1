#include "run/measure.hpp"

#include "analysis/kernel/report.hpp"
#include "base/debug_log.hpp"
#include "base/error.hpp"
#include "base/toolkit.hpp"
#include "base/version.hpp"
#include "collect/cupti/host/host.hpp"

namespace warpgauge {
namespace {

Request request_for(const Catalog& catalog, const Contents& contents, const Settings& settings, const Plan& plan) {
  Request request;
  request.task = settings.application_replay ? Task::single_pass : Task::kernel_replay;
  request.selection = settings.selection;
  request.candidate_counters = plan.counters;
  request.collect_counters = !plan.counters.empty();
  request.count_instructions = plan.needs_instruction_counts;
  request.sample = contents.wants_samples();
  for (const Metric& metric : catalog.metrics) {
    if (metric.kind == Metric::Kind::instruction) request.instruction_counters.push_back(metric.name);
  }
  request.evict_l2 = settings.evict_l2.value_or(!settings.application_replay);
  request.defer = settings.defer;
  request.kill = settings.kill;
  request.timeout_seconds = settings.timeout_seconds;
  request.budget_seconds = settings.budget_seconds;
  request.in_rounds = contents.in_rounds && !settings.application_replay;
  // The first launch is normally replayed at once, so that its result survives a later crash. `check` can defer it,
  // since a crash fails the check anyway.
  request.defer_first = request.in_rounds;
  if (!settings.needs_spread) request.timed_repeats = 1;
  return request;
}

// Whether a metric that is asked for by name cannot do without a measurement of this kind.
bool is_asked_for(const Catalog& catalog, const Contents& contents, bool (*is_of_the_kind)(const Metric&)) {
  MetricIds open = contents.metrics;
  append(open, contents.also_measure);
  for (std::size_t next = 0; next < open.size(); ++next) {
    const Metric& metric = catalog.metrics[open[next]];
    if (is_of_the_kind(metric)) return true;
    for (const MetricId input : metric.formulas.size() == 1 ? metric.inputs() : MetricIds()) add_once(open, input);
  }
  return false;
}

ExperimentChoice experiments_for(const Catalog& catalog, const Contents& contents, const Settings& settings) {
  if (settings.experiments == ExperimentChoice::none || settings.experiments == ExperimentChoice::all)
    return settings.experiments;
  if (is_asked_for(catalog, contents, [](const Metric& metric) { return metric.kind == Metric::Kind::experiment; }))
    return ExperimentChoice::all;
  return contents.wants_verdict() ? settings.experiments : ExperimentChoice::none;
}

AddressChoice addresses_for(const Catalog& catalog, const Contents& contents, const Settings& settings,
                            bool needs_counts) {
  if (settings.application_replay) return AddressChoice::none;
  if (settings.addresses == AddressChoice::none || settings.addresses == AddressChoice::all) return settings.addresses;
  if (is_asked_for(catalog, contents,
                   [](const Metric& metric) { return metric.name.starts_with("launch__footprint_"); }))
    return AddressChoice::all;
  if (!needs_counts) return AddressChoice::none;
  // A gate's verdict hardly depends on addresses, so it spends time on them only where they replace the counters.
  const bool shows_them = contents.wants_verdict() && settings.experiments != ExperimentChoice::for_rules;
  return shows_them ? AddressChoice::cheap_ones : AddressChoice::without_counters;
}

void plan_addresses(Profile& profile, const Catalog& catalog, const Contents& contents, const Settings& settings) {
  const AddressChoice choice = addresses_for(catalog, contents, settings, profile.needs_counts);
  if (choice == AddressChoice::none) return;
  const std::optional<Path> library = find_sanitizer_library();
  if (!library && (choice != AddressChoice::without_counters || profile.without_counters))
    profile.why_no_addresses = no_sanitizer_library;
  profile.request.probes_addresses = library.has_value();
  profile.address_plans = [&catalog, &contents, choice, library](const Capture& so_far, const CodeLibrary& code) {
    return address_plans(catalog, contents, so_far, choice, *library,
                         [&code](const std::string& module) { return code.cubin_of(module); });
  };
}

}  // namespace

Profile make_profile(const Catalog& catalog, const Contents& contents, const Settings& settings) {
  MetricIds needs = contents.needs(catalog);
  // Collect at least the duration counter: every run of application replay needs a counter to measure, and CUPTI's SASS
  // metrics need a counter pass between uses.
  if (settings.application_replay || Plan(catalog, needs).needs_instruction_counts)
    needs.push_back(catalog.roles.at("duration"));
  const Plan candidates(catalog, needs);
  if (built_with_cuda()) require_known_counters(catalog, candidates.counters);

  Profile profile{.request = request_for(catalog, contents, settings, candidates)};
  profile.needs_counts = candidates.needs_instruction_counts;
  if (!settings.reads_counters) {
    profile.without_counters = true;
    profile.needs_counts =
        profile.needs_counts || contents.wants_verdict() || contents.metrics != MetricIds{catalog.roles.at("duration")};
    profile.request.candidate_counters.clear();
    profile.request.collect_counters = profile.request.count_instructions = profile.request.sample = false;
    needs.clear();
  }
  plan_addresses(profile, catalog, contents, settings);
  profile.nvtx = settings.nvtx || settings.selection.uses_ranges();
  if (profile.nvtx) require_nvtx();
  profile.whole_sources = settings.whole_sources;
  profile.all_counters = [&catalog, needs](const DeviceInfo& device) {
    return Plan(catalog, needs, &device.absent_counters).counters;
  };
  if (profile.request.in_rounds && settings.reads_counters) needs = contents.needs_of_warnings(catalog);
  profile.plan = [&catalog, &contents, needs, budget = settings.budget_seconds](const DeviceInfo& device) {
    const auto counters_of = [&](const MetricIds& ids) { return Plan(catalog, ids, &device.absent_counters).counters; };
    if (needs.empty()) return CounterPlan();
    CounterPlan plan{counters_of(needs), counters_of(contents.first_round(catalog))};
    for (const MetricId id : catalog.one_pass) {
      for (const std::string& counter : counters_of({id})) {
        if (contains(plan.counters, counter)) add_once(plan.one_pass, counter);
      }
    }
    if (budget == 0) return plan;
    for (Strings part : {counters_of({catalog.roles.at("duration")}), plan.first_round,
                         counters_of(contents.needs_of_warnings(catalog))}) {
      std::erase_if(part, [&plan](const std::string& counter) { return !contains(plan.counters, counter); });
      if (!part.empty() && part != plan.counters) add_once(plan.subsets, part);
    }
    return plan;
  };
  profile.next_round = [&catalog, &contents](const Capture& so_far) {
    return Report(catalog, so_far, contents).next_round();
  };
  const ExperimentChoice choice = experiments_for(catalog, contents, settings);
  profile.request.experiments =
      choice != ExperimentChoice::none && profile.needs_counts && !settings.application_replay;
  profile.next_experiments = [&catalog, &contents, choice](const Capture& so_far, const CodeLibrary& code) {
    return next_experiments(Report(catalog, so_far, contents), choice,
                            [&code](const std::string& module) { return code.cubin_of(module); });
  };
  const Strings timers = Plan(catalog, {catalog.roles.at("duration")}).counters;
  if (timers.size() == 1) profile.duration_counter = timers.front();
  profile.progress = settings.listener.progress;
  profile.notice = settings.listener.notice;
  profile.add_lines = add_lines_without_disassembler;
  return profile;
}

Profile make_profile(const Catalog& catalog, const Contents& contents, const Settings& settings, const Strings& command,
                     const SpawnOptions& spawn) {
  if (command.empty()) throw InputError("name the program to run; see --help");
  Profile profile = make_profile(catalog, contents, settings);
  require_runnable(command, spawn.folder, settings.listener.suggestions);
  profile.command = command;
  profile.spawn = for_collector(spawn);
  profile.collector = private_file(collector_file);
  return profile;
}

SpawnOptions for_collector(SpawnOptions spawn) {
  if (debug_log_is_open()) spawn.environment[debug_log_variable] = debug_log_file();
  return spawn;
}

Capture run_measurement(const Profile& profile, const Contents& contents) {
  return labelled(profile_program(profile), profile, contents);
}

Capture labelled(Capture capture, const Profile& profile, const Contents& contents) {
  capture.has_every_kernel = true;
  capture.note_filter(profile.request.selection);
  capture.has_ranges = profile.nvtx;
  capture.tool_version = version();
  for (const Section* section : contents.sections) capture.sections.push_back(section->id);
  if (capture.devices.empty()) {
    if (const auto why = why_no_gpu(GpuProbe::starting_cuda)) throw MeasureError(concat("cannot measure: ", *why, "."));
  }
  return capture;
}

Capture measure(const Catalog& catalog, const Contents& contents, const Settings& settings, const Strings& command,
                const SpawnOptions& spawn) {
  return run_measurement(make_profile(catalog, contents, settings, command, spawn), contents);
}

}  // namespace warpgauge
