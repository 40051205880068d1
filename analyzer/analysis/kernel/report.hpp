#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "analysis/kernel/experiment_results.hpp"
#include "analysis/kernel/launch_values.hpp"
#include "analysis/metrics/evaluator.hpp"
#include "analysis/metrics/plan.hpp"
#include "analysis/program/program_report.hpp"
#include "analysis/source/source_profile.hpp"
#include "base/error.hpp"
#include "capture/kernel_name.hpp"

namespace warpgauge {

struct Finding {
  const Rule* rule = nullptr;
  Severity severity = Severity::info;
  std::string message, advice;
  std::string info_reason;  // why the finding is only `info`; empty if it was not lowered
  std::optional<Location> location;
  std::optional<double> estimated_speedup;
  double claim = 0;  // the nanoseconds that this finding would take by itself
  Strings causes;    // the rules of which this finding is a symptom, which lowered it to `info`
  bool in_library = false;
  std::string cause;  // its label in the time account
  Basis basis = Basis::estimated;
  const ExperimentResult* experiment = nullptr;  // that decided it
  std::string support;                           // sentences on what was measured or counted
  double part = 0;                               // its nanoseconds in the time account
  bool is_open_to_experiments = false;           // they could change its severity or its estimate

  [[nodiscard]] bool is_upper_bound() const { return experiment != nullptr && experiment->is_upper_bound(); }
  // Whether an experiment has shown that it costs little.
  [[nodiscard]] bool is_acquitted() const { return experiment != nullptr && support.empty() && causes.empty(); }
  [[nodiscard]] std::string full_message() const {
    return concat(message, support.empty() ? "" : " ", support, info_reason.empty() ? "" : " ", info_reason);
  }
};

struct Undecided {
  const Rule* rule = nullptr;
  std::string reason;
  Strings lacks;  // the missing measurements that the rule needs
};

// A part of a launch's duration.
struct TimePart {
  std::string cause;
  double ns = 0;
  const Rule* rule = nullptr;
  std::optional<Location> location;
  Basis basis = Basis::estimated;
  bool is_upper_bound = false;
  double overlap = 0;  // further nanoseconds that it would take by itself, and that other parts hold
};

struct RooflinePoint {
  std::string precision, title;
  double rate = 0, roof = 0, ridge = 0;
  std::optional<double> dram_intensity, l2_intensity, l1_intensity;  // nullopt if no bytes moved
  double share_of_limit = 0;  // `rate` as a fraction of the roof at this DRAM intensity
};

struct LaunchReport {
  // The values from which the findings, the floor and the experiments are derived.
  [[nodiscard]] Evaluator& for_rules() const { return model ? *model : *metrics; }

  std::size_t id = 0;
  const Launch* launch = nullptr;
  const DeviceInfo* device = nullptr;
  std::shared_ptr<const KernelName> name;
  std::shared_ptr<const SourceProfile> source;  // null if there are no instruction counts, PC samples or code
  std::unique_ptr<Evaluator> metrics;
  std::unique_ptr<Evaluator> model;  // only without counters: the same, with modelled values for some that are missing
  std::size_t code = 0, argument_set = 0;  // see identity.hpp

  std::string verdict = "unknown", summary;
  ExperimentResults experiments;
  std::vector<Finding> findings;  // by severity and then their part of the time account, highest first
  std::vector<Undecided> undecided;
  std::vector<TimePart> time_account;  // the floor first and the unexplained last; empty without a floor
  Strings floor_notes;
  std::vector<RooflinePoint> roofline;
  double dram_roof = 0;
  std::string roofline_note;  // explains what the roofline lacks
  Strings notes;
};

// The same kernel and shape, over all of its launches or ranks.
struct KernelSummary {
  std::vector<const LaunchReport*> launches;
  std::size_t ranks = 0;
  std::optional<double> shortest, typical, longest;  // nanoseconds
  const LaunchReport* slowest = nullptr;
};

// The analysis of a capture. The catalog and the capture must outlive this object.
struct Report {
  Report(const Catalog& definitions, const Capture& measurements, Contents chosen);

  [[nodiscard]] MetricId role(const char* name) const { return catalog.roles.at(name); }
  // The launches grouped by `kernel_identity` and by `gate_identity`, respectively.
  [[nodiscard]] std::vector<KernelSummary> kernels() const;
  [[nodiscard]] std::vector<KernelSummary> gated_kernels() const;
  [[nodiscard]] ExitCode exit_code() const;
  // Whether the launch may get the address probe and experiments unasked.
  [[nodiscard]] bool is_worth_probing(const LaunchReport& launch) const {
    return contents.probes_libraries || !launch.metrics->value(role("from_library")).is_true();
  }
  // When measuring in rounds: for each launch, the counters to collect next so that its undecided rules can be decided.
  [[nodiscard]] std::vector<Strings> next_round() const;

  const Catalog& catalog;
  const Capture& capture;
  Contents contents;
  MetricIds listed;  // the metrics that machine-readable formats list for each launch, besides the raw counters
  std::vector<LaunchReport> launches;
  std::unique_ptr<ProgramReport> program;  // null without a trace
  Problems problems;
  Strings notes;  // about the run as a whole
};

}  // namespace warpgauge
