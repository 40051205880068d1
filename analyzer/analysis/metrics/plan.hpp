#pragma once

#include "capture/capture.hpp"
#include "definitions/catalog.hpp"
#include "protocol/request.hpp"

namespace warpgauge {

// What a report shows.
struct Contents {
  std::vector<const Section*> sections;
  MetricIds metrics;       // asked for by name
  bool all_rules = false;  // otherwise those of the sections

  MetricIds also_measure;
  // Only the warnings and `also_measure` need be exact, so the launches may have only the counters that decide those.
  bool in_rounds = false;

  // With no set, section or metric: every section but PC sampling. Throws InputError for an unknown name.
  static Contents choose(Catalog& catalog, const std::string& set, const Strings& section_ids,
                         const Strings& metric_names);
  static Contents of_triage() { return {.all_rules = true, .in_rounds = true}; }

  [[nodiscard]] bool wants(const Rule& rule) const;
  [[nodiscard]] bool wants_verdict() const { return all_rules || !sections.empty(); }
  [[nodiscard]] bool wants_samples() const;
  // Everything that the report will ask for.
  [[nodiscard]] MetricIds needs(const Catalog& catalog) const;
  // In rounds: the most that any launch can be found to lack, and what each gets first.
  [[nodiscard]] MetricIds needs_of_warnings(const Catalog& catalog) const;
  [[nodiscard]] MetricIds first_round(const Catalog& catalog) const;
};

// All that goes into a warning of the rule, which quotes none of its excuses.
MetricIds deciding_metrics(const Catalog& catalog, const Rule& rule);

// What must be measured for some metrics.
struct Plan {
  // Without `absent`, the counters of every alternative; with it, those that a chip lacking these should collect.
  Plan(const Catalog& catalog, const MetricIds& wanted, const Strings* absent = nullptr);

  Strings counters;  // sorted
  bool needs_instruction_counts = false;
};

}  // namespace warpgauge
