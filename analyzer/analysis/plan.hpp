#pragma once

#include "capture/capture.hpp"
#include "catalog/catalog.hpp"

namespace warpgauge {

// What a report shows.
struct Contents {
  std::vector<const Section*> sections;
  MetricIds metrics;       // asked for by name
  bool all_rules = false;  // otherwise those of the sections

  MetricIds also_measure;

  // With no set, section or metric: every section but PC sampling. Throws InputError for an unknown name.
  static Contents choose(Catalog& catalog, const std::string& set, const Strings& section_ids,
                         const Strings& metric_names);

  [[nodiscard]] bool wants(const Rule& rule) const;
  [[nodiscard]] bool wants_verdict() const { return all_rules || !sections.empty(); }
  [[nodiscard]] bool wants_samples() const;
  // Everything that the report will ask for.
  [[nodiscard]] MetricIds needs(const Catalog& catalog) const;
};

// What must be measured for some metrics.
struct Plan {
  // Without `absent`, the counters of every alternative; with it, those that a chip lacking these should collect.
  Plan(const Catalog& catalog, const MetricIds& wanted, const Strings* absent = nullptr);

  Strings counters;  // sorted
  bool needs_instruction_counts = false;
};

}  // namespace warpgauge
