#pragma once

// Every check writes its outcome, so that CI never publishes the report of an earlier run.

#include "cli/console.hpp"

namespace warpgauge {

// Writes the report of a `check` that ends without a verdict, because it fails or is killed.
class OutcomeReport {
 public:
  explicit OutcomeReport(const Strings& arguments) : arguments_(arguments) {}

  // Registers an input file that the arguments do not name, so that the report never overwrites it.
  void protect(const Path& file) { inputs_.push_back(file); }
  // Writes a placeholder to the --log-file, in case the run is killed before the real report replaces it.
  void write_unfinished(const Catalog& catalog, const OutputOptions& output) const;
  // Writes a report of the error, even if the arguments themselves could not be parsed. Never throws.
  void write_failure(const std::exception& error) const;

 private:
  const Strings& arguments_;
  std::vector<Path> inputs_;
};

}  // namespace warpgauge
