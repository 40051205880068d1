#pragma once

#include <optional>

#include "analysis/kernel/experiment_results.hpp"
#include "analysis/metrics/evaluator.hpp"
#include "analysis/source/source_profile.hpp"
#include "capture/kernel_name.hpp"

namespace warpgauge {

// Supplies an Evaluator with the measured (not derived) metrics of one launch. The constructor's arguments must outlive
// this object.
class LaunchValues {
 public:
  struct LineValue {
    Value value;
    std::size_t line = 0;
  };

  // With `may_get_more`, the planned counters that the launch lacks are pending: a later round could add them.
  LaunchValues(const Catalog& catalog, const Launch& launch, const DeviceInfo& device, const KernelName& name,
               const SourceProfile* source, bool may_get_more = false);

  // The metric's value. If `line` is given, a sum over instructions covers only that source line.
  [[nodiscard]] Value of(const Metric& metric, std::optional<std::size_t> line = std::nullopt) const;
  // The value of a `largest_over_lines` metric, and the source line that has it.
  [[nodiscard]] LineValue largest(const Metric& metric) const;

  Author author = Author::cuda;
  const ExperimentResults* experiments = nullptr;  // set it before one of their metrics is asked for

 private:
  [[nodiscard]] Value of_experiment(const Metric& metric) const;
  [[nodiscard]] Value of_code(const Metric& metric, std::optional<std::size_t> line) const;

  bool is_closed_;
  const Catalog& catalog_;
  const Launch& launch_;
  const DeviceInfo& device_;
  const SourceProfile* source_;
  bool may_get_more_;
  Facts facts_;
  std::map<std::string, const char*> absent_facts_;  // the facts that this launch lacks, each with the reason
};

}  // namespace warpgauge
