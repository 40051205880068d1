#pragma once

#include "analysis/compare/comparison.hpp"
#include "capsule/outcome.hpp"

namespace warpgauge {

using Defines = std::vector<std::pair<std::string, std::string>>;

// One variant of a kernel, run on a capsule's inputs.
struct TriedVariant {
  // Null unless both this variant and the capsule's own code were measured.
  [[nodiscard]] const KernelChange* change() const {
    return comparison != nullptr && !comparison->changes.empty() ? comparison->changes.data() : nullptr;
  }

  Defines defines;
  KernelShape shape;
  VariantOutcome outcome;
  const RunComparison* comparison = nullptr;  // with the capsule's own code
};

struct Trial {
  // 1 if any variant differs; otherwise 3 if any failed or has no time.
  [[nodiscard]] ExitCode exit_code() const {
    ExitCode code = ExitCode::done;
    for (const TriedVariant& variant : variants) {
      if (variant.outcome.result == VariantOutcome::Result::differs) return ExitCode::violation;
      if (variant.change() == nullptr || !variant.change()->after_ns) code = ExitCode::unmeasured;
    }
    return code;
  }

  std::string capsule, source;  // the files
  KernelShape shape;            // of the capsule's own launch
  std::vector<TriedVariant> variants;
  Problems problems;  // of the measuring
};

}  // namespace warpgauge
