#include "view/launch.hpp"

#include <fmt/core.h>

#include "analysis/kernel/identity.hpp"
#include "base/pattern.hpp"
#include "view/commands.hpp"

namespace warpgauge {

std::string title_of(const LaunchReport& launch) { return concat('[', launch.id, "] ", launch.name->brief); }

std::string shape_text(const LaunchReport& launch) { return format_shape(*launch.launch) + variant_label(launch); }

Strings conditions_of(const Report& report, const LaunchReport& launch) {
  const Launch& raw = *launch.launch;
  Evaluator& metrics = *launch.metrics;
  Strings parts{shape_text(launch)};
  if (raw.status != Status::skipped) {
    const bool by_events = raw.counters.numbers.empty();
    if (metrics.value(report.role("spread")).present())
      parts.push_back("spread " + metrics.text(report.role("spread")));
    if (metrics.value(report.role("clock")).present()) parts.push_back(metrics.text(report.role("clock")));
    parts.emplace_back(raw.cache_control == "all" ? "L2 evicted" : "cache kept");
    parts.push_back(by_events ? "no counters: timed with events" : counted(raw.passes, "pass"));
    if (raw.replay_mode == "application") parts.emplace_back("application replay");
  }
  if (raw.graph_node) parts.emplace_back("graph node");
  if (!raw.rank.empty()) parts.push_back("rank " + raw.rank);
  if (report.capture.devices.size() > 1) parts.push_back(concat("device ", launch.device->ordinal));
  if (!raw.nvtx_ranges.empty()) parts.push_back("in " + join(raw.nvtx_ranges, "/"));
  if (raw.repeats > 0) parts.push_back("launched " + counted(raw.repeats, "more time"));
  return parts;
}

std::string caveat_on_repeats(const LaunchReport& launch) {
  const Launch& raw = *launch.launch;
  return concat(raw.repeats > 0 && !raw.traced_ns ? " (not measured)" : "",
                raw.unlike_repeats > 0 ? concat(", ", raw.unlike_repeats, " of them with other arguments") : "");
}

Strings notes_of(const Report& report, const LaunchReport& launch) {
  const Launch& raw = *launch.launch;
  Strings notes = launch.notes;
  if (has_code(raw.problems, ProblemCode::cannot_replay) || has_code(raw.problems, ProblemCode::timeout)) {
    // After the collector's notes, and before the analysis's.
    notes.insert(notes.begin() + std::ssize(raw.notes),
                 "Sampled throughputs and a verdict need no replay: " +
                     timeline_command({"-k", Pattern::literal(launch.name->function)}, report.capture));
  }
  return notes;
}

std::string undecided_text(const LaunchReport& launch) {
  Strings rules;
  for (const Undecided& undecided : launch.undecided)
    rules.push_back(concat(undecided.rule->id, " (", undecided.reason, ")"));
  return join(rules, ", ");
}

Strings warning_rules(const LaunchReport& launch) {
  Strings rules;
  for (const Finding& finding : launch.findings) {
    if (finding.severity > Severity::info) rules.push_back(finding.rule->id);
  }
  return rules;
}

std::string promise_text(const Finding& finding) {
  return fmt::format("{} {:.1f}x faster if fixed, {}", finding.is_upper_bound() ? "at most" : "about",
                     finding.estimated_speedup.value_or(1), basis_name(finding.basis));
}

bool is_significant(const Finding& finding) {
  return finding.severity > Severity::info || (finding.part > 0 && !finding.is_acquitted());
}

}  // namespace warpgauge
