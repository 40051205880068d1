#pragma once

#include "gate/baseline.hpp"
#include "gate/config.hpp"

namespace warpgauge {

// One result of the merge gate (`warpgauge check`): a finding, an exceeded budget, a regression or a failed
// measurement.
struct GateItem {
  enum class State {
    fails,
    unmeasured,  // it could not be evaluated
    known,       // in the baseline
    waived,
    minor,  // below --fail-on, or of a rule that is newer than the baseline
  };
  std::string rule;  // a rule's id, or "budget", "regression" or "unmeasured"
  State state = State::fails;
  Severity severity = Severity::error;
  std::string message, advice, waiver_reason;
  std::string file;  // relative to the repository, if inside it; empty if unknown
  std::uint32_t line = 0;
  std::optional<double> estimated_speedup;
  // Two ways to accept a failure: an entry for `waivers`, and the command that adds it to the baseline. `accept` is
  // empty if updating the baseline would not help.
  std::string waiver, accept;
};
inline const Strings gate_state_names{"fails", "unmeasured", "known", "waived", "minor"};

enum class GateStatus { pass, fail, unmeasured };
inline const Strings gate_status_names{"pass", "fail", "unmeasured"};

struct KernelGate {
  // The kernel's short name, with the suffix that distinguishes it from others of the same name and shape.
  [[nodiscard]] std::string label() const;

  std::string identity;
  std::vector<const LaunchReport*> launches;  // at least one
  GateStatus status = GateStatus::pass;
  bool added = false;       // not in the baseline
  std::string paired_with;  // the key of its baseline entry, if that has another name, shape or test
  std::vector<GateItem> items;
};

struct GateOptions {
  const Baseline* baseline = nullptr;
  bool allow_unmeasured = false;
  Path repository;
  Path anchor;  // the file to which items without a source line are attached
  // Builds the command that accepts a kernel into the baseline, given the kernel and a name that matches no other.
  using AcceptCommand = std::function<std::string(const KernelName&, const std::string&)>;
  AcceptCommand accept_command;
};

// The result of checking a report against the rules, budgets and baseline. The report must outlive this object.
struct MergeGate {
  MergeGate(const Report& judged, const GateConfig& config, const GateOptions& options);

  [[nodiscard]] std::size_t count(GateStatus status) const;
  // "passed", "failed" or "incomplete". Any failure gives "failed", even if something else could not be measured.
  [[nodiscard]] std::string outcome() const;
  // "16 kernels: 14 passed, 2 failed."
  [[nodiscard]] std::string summary() const;

  const Report& report;
  std::vector<KernelGate> kernels;
  std::vector<GateItem> general;  // items that concern no particular kernel
  Strings vanished, unused_waivers, notes;
  // Budgets that matched none of the selected kernels, when the configuration lists no programs whose run would check
  // them.
  Strings unmatched_budgets;
  Strings warnings;  // reasons why a pass may prove less than it seems to
  std::string anchor;
  bool judged_any = false;
  ExitCode exit_code = ExitCode::done;
};

// The metrics that the gate needs in addition to those of the rules.
MetricIds gate_needs(const Catalog& catalog, const GateConfig& config);

}  // namespace warpgauge
