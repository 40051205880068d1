#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "analysis/compare/timing.hpp"

namespace warpgauge {

// The accepted findings, counts and times of an earlier run. docs/formats.md describes the file.
struct Baseline {
  struct Kernel {
    std::string chip;
    std::set<std::string> findings;
    std::map<std::string, double> counts;
    std::optional<Timing> timing;
    Scalars arguments;  // used only to pair this entry with a kernel of a later run
    bool without_counters = false;

    // Keeps the earlier figures where the new ones differ only by noise, so that the file changes only with the code.
    void keep_steady(const Kernel& earlier, double count_tolerance, double time_tolerance);
  };

  // `fail_on` says which findings are worth recording.
  static Baseline of(const Report& report, Severity fail_on);
  static Baseline read(const Yaml& file, const Catalog& catalog);
  [[nodiscard]] std::string text() const;

  // Whether the rule existed when the baseline was written. Findings of newer rules do not fail the gate.
  [[nodiscard]] bool knows(const Rule& rule) const { return rules.contains(rule.id); }

  std::string device, driver, compiler;
  std::map<std::string, Kernel> kernels;  // keyed by `baseline_key`
  std::set<std::string> rules;
};

}  // namespace warpgauge
