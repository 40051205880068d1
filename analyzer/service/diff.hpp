#pragma once

#include "analysis/compare/comparison.hpp"
#include "service/measurement.hpp"

namespace warpgauge {

// Each names a kernel of the earlier capture and one of the later.
using KernelPairs = std::vector<std::pair<Pattern, Pattern>>;

// Two captures, analysed with the same definitions and compared. The captures must outlive this object.
class Diff {
 public:
  Diff(Catalog catalog, const Capture& before, const Capture& after, const KernelPairs& pairs,
       const Listener& listener);

  [[nodiscard]] ExitCode exit_code() const;

 private:
  Catalog catalog_;
  // Declared before the reports, because building either Contents may add metrics to the catalog.
  Contents old_contents_, new_contents_;
  Report before_, after_;

 public:
  RunComparison comparison;
};

}  // namespace warpgauge
