#pragma once

#include "capture/capture.hpp"
#include "definitions/catalog.hpp"
#include "protocol/request.hpp"

namespace warpgauge {

// What a report shows.
struct Contents {
  std::vector<const Section*> sections;
  MetricIds metrics;       // asked for by name
  bool all_rules = false;  // if false, only the rules of `sections` are evaluated

  MetricIds also_measure;
  // Measure in rounds. Only the warnings and `also_measure` have to be exact, so a launch may get just the counters
  // that decide them.
  bool in_rounds = false;
  // Whether a library's kernel gets the address probe and experiments unasked. Its user cannot edit it, and a model has
  // dozens.
  bool probes_libraries = true;

  // If no set, section or metric is named, chooses every section except PC sampling. Throws InputError for an unknown
  // name.
  static Contents choose(Catalog& catalog, const std::string& set, const Strings& section_ids,
                         const Strings& metric_names);
  static Contents of_triage() { return {.all_rules = true, .in_rounds = true, .probes_libraries = false}; }

  [[nodiscard]] bool wants(const Rule& rule) const;
  [[nodiscard]] bool wants_verdict() const { return all_rules || !sections.empty(); }
  [[nodiscard]] bool wants_samples() const;
  // Every metric that the report will evaluate.
  [[nodiscard]] MetricIds needs(const Catalog& catalog) const;
  // When measuring in rounds: all the metrics that any launch could turn out to need, and the metrics that every launch
  // gets in the first round.
  [[nodiscard]] MetricIds needs_of_warnings(const Catalog& catalog) const;
  [[nodiscard]] MetricIds first_round(const Catalog& catalog) const;
};

// The metrics needed to decide and word a warning of the rule. Those that only its `harmless` texts quote are left out,
// because a warning does not show these texts.
MetricIds deciding_metrics(const Catalog& catalog, const Rule& rule);

// The counters and instruction counts that must be collected to evaluate a set of metrics.
struct Plan {
  // If `absent` is null, plans the counters of every alternative formula. Otherwise `absent` lists the counters that
  // the chip lacks, and only the first supported alternative of each metric is planned.
  Plan(const Catalog& catalog, const MetricIds& wanted, const Strings* absent = nullptr);

  Strings counters;  // sorted
  bool needs_instruction_counts = false;
};

}  // namespace warpgauge
