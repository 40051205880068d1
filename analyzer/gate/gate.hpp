#pragma once

#include "gate/baseline.hpp"
#include "gate/config.hpp"

namespace warpgauge {

// Something that the gate has to say about a kernel.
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
  // Of a failure: an entry for `waivers`, and the command that puts it into the baseline, if that would pass it.
  std::string waiver, accept;
};
inline const Strings gate_state_names{"fails", "unmeasured", "known", "waived", "minor"};

enum class GateStatus { pass, fail, unmeasured };
inline const Strings gate_status_names{"pass", "fail", "unmeasured"};

struct KernelGate {
  // Its short name, with what tells it from others of that name and shape.
  [[nodiscard]] std::string label() const;

  std::string identity;
  std::vector<const LaunchReport*> launches;  // at least one
  GateStatus status = GateStatus::pass;
  bool added = false;       // not in the baseline
  std::string paired_with;  // its entry there, if that has another name, shape or test
  std::vector<GateItem> items;
};

struct GateOptions {
  const Baseline* baseline = nullptr;
  bool allow_unmeasured = false;
  Path repository;
  Path anchor;  // a file that stands for what has no line of its own
  // Given a kernel, and the name that matches it alone.
  using AcceptCommand = std::function<std::string(const KernelName&, const std::string&)>;
  AcceptCommand accept_command;
};

// A report, judged. It refers to the report.
struct MergeGate {
  MergeGate(const Report& judged, const GateConfig& config, const GateOptions& options);

  [[nodiscard]] std::size_t count(GateStatus status) const;
  // "passed", "failed" or "incomplete". A failure is sure, whatever else could not be measured.
  [[nodiscard]] std::string outcome() const;
  // "16 kernels: 14 passed, 2 failed."
  [[nodiscard]] std::string summary() const;

  const Report& report;
  std::vector<KernelGate> kernels;
  std::vector<GateItem> general;  // about no one kernel
  Strings vanished, unused_waivers, notes;
  // Those that no chosen kernel matched, and that no program of the configuration is there to check.
  Strings unmatched_budgets;
  Strings warnings;  // what may make a pass mean less than it seems to
  std::string anchor;
  bool judged_any = false;
  ExitCode exit_code = ExitCode::done;
};

// What must be measured for the gate, beside what the rules need.
MetricIds gate_needs(const Catalog& catalog, const GateConfig& config);

}  // namespace warpgauge
