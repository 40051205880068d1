#include "analysis/baseline.hpp"

#include <yaml-cpp/yaml.h>

#include <array>
#include <cmath>

namespace warpgauge {
namespace {

constexpr std::string_view rules_of_first_release =
    "atomic-contention barrier-dominated fp64-heavy instruction-cache-misses local-memory-traffic "
    "long-scoreboard-dominated low-issue-rate low-occupancy memory-queue-throttle narrow-accesses partial-warps "
    "register-limited-occupancy register-spills shared-bank-conflicts short-scoreboard-dominated slow-pipe "
    "sm-imbalance "
    "small-grid tail-effect tiny-kernel uncoalesced-global-access unfused-multiply-add warp-divergence "
    "wide-but-shallow";

// A key ends with the launch's shape.
std::string name_in(const std::string& key) { return key.substr(0, key.rfind(" (")); }

void write_time(YAML::Emitter& out, const Timing& timing, const std::string& usual_device) {
  out << YAML::Flow << YAML::BeginMap << "ns" << number_text(std::round(timing.nanoseconds));
  if (timing.spread) out << "spread" << number_text(std::round(*timing.spread * 1e3) / 1e3);
  if (timing.clock_hz) out << "clock_mhz" << number_text(std::round(*timing.clock_hz / 1e6));
  out << "cache_control" << YAML::SingleQuoted << printable(timing.cache_control);
  if (timing.device != usual_device) out << "device" << YAML::SingleQuoted << printable(timing.device);
  out << YAML::EndMap;
}

std::optional<double> amount_at(const Yaml* node) {
  if (node != nullptr && node->number() < 0) node->fail("expected a number that is not negative");
  return node != nullptr ? std::optional(node->number()) : std::nullopt;
}

}  // namespace

std::string baseline_key(const LaunchReport& launch) {
  constexpr std::size_t longest = 400;
  const std::string identity = kernel_identity(launch);
  return printable(identity.size() <= longest ? identity
                                              : concat(launch.name->brief, " #", hex_text(hash_bytes(identity)), ' ',
                                                       format_shape(*launch.launch)));
}

Baseline Baseline::of(const Report& report, Severity fail_on) {
  Baseline baseline;
  baseline.rules.emplace();
  for (const Rule& rule : report.catalog.rules) {
    if (!rule.is_about_the_program()) baseline.rules->insert(rule.id);
  }
  std::set<std::string> compilers;
  for (const auto& function : report.capture.functions) compilers.insert(function.compiler);
  compilers.erase("");
  baseline.compiler = compilers.empty() ? "unknown" : join({compilers.begin(), compilers.end()}, "; ");
  for (const KernelSummary& summary : report.kernels()) {
    for (const LaunchReport* launch : summary.launches) {
      if (launch->launch->status == Status::skipped) continue;
      baseline.device = launch->device->name;
      baseline.driver = launch->device->driver;
      Kernel& kernel = baseline.kernels[baseline_key(*launch)];
      kernel.chip = launch->device->chip;
      if (!kernel.timing) kernel.timing = Timing::of(report, summary);
      for (const Finding& finding : launch->findings) {
        if (finding.severity >= std::min(fail_on, Severity::warning)) kernel.findings.insert(finding.rule->id);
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

bool Baseline::knows(const Rule& rule) const {
  return rules ? rules->contains(rule.id) : !rule.built_in || has_word(rules_of_first_release, rule.id, ' ');
}

void Baseline::keep_steady(const Baseline& earlier, double count_tolerance, double time_tolerance) {
  for (auto& [identity, kernel] : kernels) {
    const auto old = earlier.kernels.find(identity);
    if (old == earlier.kernels.end()) continue;
    for (const auto& [name, before] : old->second.counts) {
      const auto now = kernel.counts.find(name);
      if (now != kernel.counts.end() && std::abs(now->second - before) <= before * count_tolerance / 4)
        now->second = before;
    }
    const auto& timing = old->second.timing;
    if (timing && kernel.timing && timing->incomparable_with(*kernel.timing).empty() &&
        timing->change_to(*kernel.timing, time_tolerance) == Timing::Change::none &&
        std::abs(timing->nanoseconds - kernel.timing->nanoseconds) <=
            timing->tolerance(*kernel.timing, time_tolerance) / 2) {
      kernel.timing = timing;
    }
  }
}

std::map<std::string, std::string> Baseline::counterparts(const Strings& keys) const {
  std::map<std::string, std::string> found;
  std::map<std::string, std::array<Strings, 2>> left;  // by name: now, and in the baseline
  for (const auto& key : keys) {
    if (kernels.contains(key)) {
      found[key] = key;
    } else {
      left[name_in(key)][0].push_back(key);
    }
  }
  for (const auto& entry : kernels) {
    if (!found.contains(entry.first)) left[name_in(entry.first)][1].push_back(entry.first);
  }
  for (const auto& [name, sides] : left) {
    if (sides[0].size() == 1 && sides[1].size() == 1) found[sides[0][0]] = sides[1][0];
  }
  return found;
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
  if (rules) out << "rules" << Strings(rules->begin(), rules->end());
  out << "kernels" << YAML::BeginMap;
  for (const auto& [identity, kernel] : kernels) {
    quoted(identity) << YAML::BeginMap << "chip";
    quoted(kernel.chip) << "findings" << YAML::Flow << Strings(kernel.findings.begin(), kernel.findings.end());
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

Baseline Baseline::read(const Yaml& file) {
  file.require_schema();
  file.allow_keys({"schema", "device", "driver", "compiler", "rules", "kernels"});
  Baseline baseline{file.at("device").text(), file.text_or("driver"), file.text_or("compiler"), {}};
  if (const Yaml* rules = file.find("rules")) {
    baseline.rules.emplace();
    for (const auto& rule : rules->texts()) baseline.rules->insert(lower(rule));
  }
  for (const auto& [identity, body] : file.at("kernels").entries()) {
    // The time comes last, so an entry that was cut off lacks it.
    if (!body.is_map() || body["time"].is_null()) {
      identity.fail(
          "this entry is incomplete: it has no 'time'. Restore the file; to leave a time unjudged, write 'time: none'");
    }
    body.allow_keys({"chip", "findings", "counts", "time"});
    Kernel& kernel = baseline.kernels[identity.text()];
    kernel.chip = body.at("chip").text();
    for (const auto& rule : body.at("findings").texts()) kernel.findings.insert(lower(rule));
    for (const auto& [name, count] : body["counts"].entries()) kernel.counts[lower(name.text())] = *amount_at(&count);
    const Yaml* time = body.find("time");
    if (!time->is_map() && time->choice({"none"}) == 0) continue;
    time->allow_keys({"ns", "spread", "clock_mhz", "cache_control", "device"});
    kernel.timing = {*amount_at(&time->at("ns")), amount_at(time->find("spread")), amount_at(time->find("clock_mhz")),
                     time->text_or("device", baseline.device), lower(time->at("cache_control").text())};
    if (kernel.timing->clock_hz) *kernel.timing->clock_hz *= 1e6;
  }
  return baseline;
}

}  // namespace warpgauge
