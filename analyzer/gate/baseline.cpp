#include "gate/baseline.hpp"

#include <yaml-cpp/yaml.h>

#include <cmath>

#include "analysis/kernel/identity.hpp"

namespace warpgauge {
namespace {

// The rules to assume for a baseline that has no `rules` list: these built-in ones, and all of the user's own.
std::set<std::string> implied_rules(const Catalog& catalog) {
  constexpr std::string_view built_in =
      "atomic-contention barrier-dominated fp64-heavy instruction-cache-misses local-memory-traffic "
      "long-scoreboard-dominated low-issue-rate low-occupancy memory-queue-throttle narrow-accesses partial-warps "
      "register-limited-occupancy register-spills shared-bank-conflicts short-scoreboard-dominated slow-pipe "
      "sm-imbalance "
      "small-grid tail-effect tiny-kernel uncoalesced-global-access unfused-multiply-add warp-divergence "
      "wide-but-shallow";
  std::set<std::string> known;
  for (const Rule& rule : catalog.rules) {
    if (!rule.built_in || has_word(built_in, rule.id, ' ')) known.insert(rule.id);
  }
  return known;
}

void write_time(YAML::Emitter& out, const Timing& timing, const std::string& usual_device) {
  out << YAML::Flow << YAML::BeginMap << "ns" << number_text(std::round(timing.nanoseconds));
  if (timing.spread) out << "spread" << number_text(std::round(*timing.spread * 1e3) / 1e3);
  if (timing.clock_hz) out << "clock_mhz" << number_text(std::round(*timing.clock_hz / 1e6));
  out << "cache_control" << YAML::SingleQuoted << printable(timing.cache_control);
  if (timing.device != usual_device) out << "device" << YAML::SingleQuoted << printable(timing.device);
  if (timing.shared_gpu)
    out << "gpu"
        << "shared";
  out << YAML::EndMap;
}

std::optional<double> amount_at(const Yaml* node) {
  if (node != nullptr && node->number() < 0) node->fail("expected a number that is not negative");
  return node != nullptr ? std::optional(node->number()) : std::nullopt;
}

// A finding is a warning only from some gain on, and a duration varies a little from run to run. So that an unchanged
// kernel at that edge does not fail by chance, a baseline also knows the findings that a slightly longer run would
// give.
Capture with_longer_durations(const Report& report) {
  constexpr double run_to_run_noise = 0.04;
  Capture longer = report.capture;
  longer.traces.clear();
  const Strings timers = Plan(report.catalog, {report.role("duration")}).counters;
  for (Launch& launch : longer.launches) {
    for (std::size_t i = 0; i < launch.counters.numbers.size(); ++i) {
      if (contains(timers, (*launch.counters.names)[i])) launch.counters.numbers[i] *= 1 + run_to_run_noise;
    }
  }
  return longer;
}

}  // namespace

Baseline Baseline::of(const Report& report, Severity fail_on) {
  Baseline baseline;
  for (const Rule& rule : report.catalog.rules) {
    if (!rule.is_about_the_program()) baseline.rules.insert(rule.id);
  }
  std::set<std::string> compilers;
  for (const auto& function : report.capture.functions) compilers.insert(function.compiler);
  compilers.erase("");
  baseline.compiler = compilers.empty() ? "unknown" : join({compilers.begin(), compilers.end()}, "; ");
  const Capture longer = with_longer_durations(report);
  const Report if_longer(report.catalog, longer, report.contents);
  for (const KernelSummary& summary : report.gated_kernels()) {
    for (const LaunchReport* launch : summary.launches) {
      if (launch->launch->status == Status::skipped) continue;
      baseline.device = launch->device->name;
      baseline.driver = launch->device->driver;
      Kernel& kernel = baseline.kernels[baseline_key(*launch)];
      kernel.chip = launch->device->chip;
      kernel.without_counters = launch->launch->without_counters;
      if (kernel.arguments.empty()) kernel.arguments = launch->launch->scalars;
      if (!kernel.timing) kernel.timing = Timing::of(report, summary);
      for (const LaunchReport* judged : {launch, &if_longer.launches[launch->id]}) {
        for (const Finding& finding : judged->findings) {
          if (finding.severity >= std::min(fail_on, Severity::warning)) kernel.findings.insert(finding.rule->id);
        }
      }
      if (!launch->metrics->value(report.role("repeatable")).is_true()) continue;
      for (const Count& count : report.catalog.gated_counts) {
        const Value& value = launch->metrics->value(count.metric);
        if (!value.present()) continue;
        double& highest = kernel.counts[report.catalog.metrics[count.metric].name];
        highest = std::max(highest, value.number);
      }
    }
  }
  return baseline;
}

void Baseline::Kernel::keep_steady(const Kernel& earlier, double count_tolerance, double time_tolerance) {
  for (const auto& [name, before] : earlier.counts) {
    const auto now = counts.find(name);
    if (now != counts.end() && std::abs(now->second - before) <= before * count_tolerance / 4) now->second = before;
  }
  const auto& old = earlier.timing;
  if (!old || !timing || old->shared_gpu != timing->shared_gpu || !old->incomparable_with(*timing).empty() ||
      old->change_to(*timing, time_tolerance) != Timing::Change::none ||
      std::abs(old->nanoseconds - timing->nanoseconds) > old->tolerance(*timing, time_tolerance) / 2)
    return;
  timing = old;
  // With the same counts and time, an argument that differs is probably a seed, so keep its earlier value too.
  if (counts == earlier.counts && arguments.size() == earlier.arguments.size()) arguments = earlier.arguments;
}

std::string Baseline::text() const {
  YAML::Emitter out;
  const auto quoted = [&out](const std::string& text) -> YAML::Emitter& {
    return out << YAML::SingleQuoted << printable(text);
  };
  out << YAML::BeginMap << "schema" << 1;
  for (const auto& [key, value] :
       {std::pair{"device", device}, std::pair{"driver", driver}, std::pair{"compiler", compiler}}) {
    out << key;
    quoted(value);
  }
  out << "rules" << Strings(rules.begin(), rules.end());
  out << "kernels" << YAML::BeginMap;
  for (const auto& [identity, kernel] : kernels) {
    quoted(identity) << YAML::BeginMap << "chip";
    quoted(kernel.chip) << "findings" << YAML::Flow << Strings(kernel.findings.begin(), kernel.findings.end());
    // Pointer arguments are recorded as -1, so omit a list that holds nothing else.
    if (std::any_of(kernel.arguments.begin(), kernel.arguments.end(), [](std::int64_t value) { return value >= 0; }))
      out << "arguments" << YAML::Flow << kernel.arguments;
    if (kernel.without_counters) out << "without_counters" << true;
    std::map<std::string, std::string> counts;
    for (const auto& [name, count] : kernel.counts) counts[name] = number_text(count);
    if (!counts.empty()) out << "counts" << counts;
    out << "time";
    if (kernel.timing) {
      write_time(out, *kernel.timing, device);
    } else {
      out << "none";
    }
    out << YAML::EndMap;
  }
  out << YAML::EndMap << YAML::EndMap;
  return concat("# Accepted findings and figures; 'warpgauge check --update-baseline' writes this file.\n", out.c_str(),
                '\n');
}

Baseline Baseline::read(const Yaml& file, const Catalog& catalog) {
  file.require_schema();
  file.allow_keys({"schema", "device", "driver", "compiler", "rules", "kernels"});
  Baseline baseline{file.at("device").text(), file.text_or("driver"), file.text_or("compiler"), {}};
  if (file.find("rules") == nullptr) baseline.rules = implied_rules(catalog);
  for (const auto& rule : file["rules"].texts()) baseline.rules.insert(lower(rule));
  for (const auto& [identity, body] : file.at("kernels").entries()) {
    // `time` is written last, so an entry without it means that the file was truncated.
    if (!body.is_map() || body["time"].is_null()) {
      identity.fail(
          "this entry is incomplete: it has no 'time'. Restore the file; to leave a time unjudged, write 'time: none'");
    }
    body.allow_keys({"chip", "findings", "arguments", "without_counters", "counts", "time"});
    Kernel& kernel = baseline.kernels[identity.text()];
    kernel.chip = body.at("chip").text();
    kernel.without_counters = body.is_set("without_counters");
    for (const auto& rule : body.at("findings").texts()) kernel.findings.insert(lower(rule));
    for (const Yaml& argument : body["arguments"].items())
      kernel.arguments.push_back(static_cast<std::int64_t>(std::clamp(argument.number(), -0x1p53, 0x1p53)));
    for (const auto& [name, count] : body["counts"].entries()) kernel.counts[lower(name.text())] = *amount_at(&count);
    const Yaml* time = body.find("time");
    if (!time->is_map() && time->choice({"none"}) == 0) continue;
    time->allow_keys({"ns", "spread", "clock_mhz", "cache_control", "device", "gpu"});
    kernel.timing = {*amount_at(&time->at("ns")), amount_at(time->find("spread")), amount_at(time->find("clock_mhz")),
                     time->text_or("device", baseline.device), lower(time->at("cache_control").text())};
    if (const Yaml* gpu = time->find("gpu")) kernel.timing->shared_gpu = gpu->choice({"own", "shared"}) == 1;
    if (kernel.timing->clock_hz) *kernel.timing->clock_hz *= 1e6;
  }
  return baseline;
}

}  // namespace warpgauge
