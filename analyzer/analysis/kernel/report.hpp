#pragma once

#include <memory>
#include <optional>
#include <vector>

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
  std::string excuse;  // why it is only `info`
  std::optional<Location> location;
  std::optional<double> estimated_speedup;
  double claim = 0;  // the nanoseconds that it asks for in the time account
  Strings causes;    // the rules for whose sake it was lowered from a warning
  bool in_library = false;
};

struct Undecided {
  const Rule* rule = nullptr;
  std::string reason;
  Strings lacks;  // the measurements that it needs
};

// A part of a launch's duration.
struct TimePart {
  std::string cause;
  double ns = 0;
  const Rule* rule = nullptr;
  std::optional<Location> location;
};

struct RooflinePoint {
  std::string precision, title;
  double rate = 0, roof = 0, ridge = 0;
  std::optional<double> dram_intensity, l2_intensity, l1_intensity;  // nothing if no byte moved
  double share_of_limit = 0;                                         // of the roof above its intensity
};

struct LaunchReport {
  std::size_t id = 0;
  const Launch* launch = nullptr;
  const DeviceInfo* device = nullptr;
  std::shared_ptr<const KernelName> name;
  std::shared_ptr<const SourceProfile> source;  // null without counts, samples and code
  std::unique_ptr<Evaluator> metrics;
  std::size_t code = 0, argument_set = 0;  // see identity.hpp

  std::string verdict = "unknown", summary;
  std::vector<Finding> findings;  // the weightiest first
  std::vector<Undecided> undecided;
  std::vector<TimePart> time_account;  // the floor first and the unexplained last; empty without a floor
  Strings floor_notes;
  std::vector<RooflinePoint> roofline;
  double dram_roof = 0;
  std::string roofline_note;  // on what the roofline lacks
  Strings notes;
};

// The same kernel and shape, over all of its launches or ranks.
struct KernelSummary {
  std::vector<const LaunchReport*> launches;
  std::size_t ranks = 0;
  std::optional<double> shortest, typical, longest;  // nanoseconds
  const LaunchReport* slowest = nullptr;
};

// A capture, analysed. It refers to the catalog and the capture.
struct Report {
  Report(const Catalog& definitions, const Capture& measurements, Contents chosen);

  [[nodiscard]] MetricId role(const char* name) const { return catalog.roles.at(name); }
  // By `kernel_identity`, and by `gate_identity`.
  [[nodiscard]] std::vector<KernelSummary> kernels() const;
  [[nodiscard]] std::vector<KernelSummary> gated_kernels() const;
  [[nodiscard]] ExitCode exit_code() const;
  // In rounds: for each launch, the counters that would decide what is still open.
  [[nodiscard]] std::vector<Strings> next_round() const;

  const Catalog& catalog;
  const Capture& capture;
  Contents contents;
  MetricIds listed;  // what the machine-readable formats give for each launch, beside the raw counters
  std::vector<LaunchReport> launches;
  std::unique_ptr<ProgramReport> program;  // null without a trace
  Problems problems;
  Strings notes;  // on the whole run
};

}  // namespace warpgauge
