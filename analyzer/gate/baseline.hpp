#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "analysis/compare/timing.hpp"

namespace warpgauge {

// What was accepted earlier; docs/formats.md describes the file.
struct Baseline {
  struct Kernel {
    std::string chip;
    std::set<std::string> findings;
    std::map<std::string, double> counts;
    std::optional<Timing> timing;
    Scalars arguments;  // they only help to pair it

    // Keeps the earlier figures where the new ones differ only by noise, so that the file changes only with the code.
    void keep_steady(const Kernel& earlier, double count_tolerance, double time_tolerance);
  };

  // `fail_on` says which findings are worth recording.
  static Baseline of(const Report& report, Severity fail_on);
  static Baseline read(const Yaml& file, const Catalog& catalog);
  [[nodiscard]] std::string text() const;

  // Whether the rule existed when this was written. The findings of a later one do not fail the gate.
  [[nodiscard]] bool knows(const Rule& rule) const { return rules.contains(rule.id); }

  std::string device, driver, compiler;
  std::map<std::string, Kernel> kernels;  // by `baseline_key`
  std::set<std::string> rules;
};

}  // namespace warpgauge
