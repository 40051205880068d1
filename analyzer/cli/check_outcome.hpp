#pragma once

// Every check writes its outcome, so that CI never publishes the report of an earlier run.

#include "cli/console.hpp"

namespace warpgauge {

// The reports of a check that comes to no verdict.
class OutcomeReport {
 public:
  explicit OutcomeReport(const Strings& arguments) : arguments_(arguments) {}

  // An input that the arguments do not name.
  void protect(const Path& file) { inputs_.push_back(file); }
  // It stands in the --log-file until the real report replaces it, in case the run is killed.
  void write_unfinished(const Catalog& catalog, const OutputOptions& output) const;
  // Also where the error is in the arguments themselves. It throws nothing.
  void write_failure(const std::exception& error) const;

 private:
  const Strings& arguments_;
  std::vector<Path> inputs_;
};

}  // namespace warpgauge
