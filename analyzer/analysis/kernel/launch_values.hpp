#pragma once

#include <optional>

#include "analysis/metrics/evaluator.hpp"
#include "analysis/source/source_profile.hpp"
#include "capture/kernel_name.hpp"

namespace warpgauge {

// Supplies an evaluator with the metrics of one launch that are not derived. It refers to all that it is given.
class LaunchValues {
 public:
  struct LineValue {
    Value value;
    std::size_t line = 0;
  };

  // With `may_get_more`, the planned counters that the launch lacks are pending: a later round could add them.
  LaunchValues(const Catalog& catalog, const Launch& launch, const DeviceInfo& device, const KernelName& name,
               const SourceProfile* source, bool may_get_more = false);

  // With a line, sums over instructions are that line's part.
  [[nodiscard]] Value of(const Metric& metric, std::optional<std::size_t> line = std::nullopt) const;
  // Of a `largest_over_lines` metric.
  [[nodiscard]] LineValue largest(const Metric& metric) const;

  Author author = Author::cuda;

 private:
  [[nodiscard]] Value of_code(const Metric& metric, std::optional<std::size_t> line) const;

  bool is_closed_;
  const Catalog& catalog_;
  const Launch& launch_;
  const DeviceInfo& device_;
  const SourceProfile* source_;
  bool may_get_more_;
  Facts facts_;
  std::map<std::string_view, const char*> absent_facts_;  // those that this launch does not have, and why
};

}  // namespace warpgauge
