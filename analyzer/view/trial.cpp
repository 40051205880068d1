#include "view/trial.hpp"

#include <fmt/core.h>

namespace warpgauge {

std::string label_of(const Trial& trial, const TriedVariant& variant) {
  Strings parts;
  for (const auto& [name, value] : variant.defines) parts.push_back(concat(name, '=', value));
  const auto differs = [&trial](auto KernelShape::*field) {
    return std::any_of(trial.variants.begin(), trial.variants.end(),
                       [&](const TriedVariant& other) { return other.shape.*field != trial.shape.*field; });
  };
  const auto text = [](const Dim3& d) {
    return concat(d[0], d[1] * d[2] > 1 ? concat('x', d[1]) : "", d[2] > 1 ? concat('x', d[2]) : "");
  };
  if (differs(&KernelShape::block)) parts.push_back("block=" + text(variant.shape.block));
  if (differs(&KernelShape::grid)) parts.push_back("grid=" + text(variant.shape.grid));
  if (differs(&KernelShape::dynamic_shared)) parts.push_back(concat("shared=", variant.shape.dynamic_shared));
  return parts.empty() ? Path(trial.source).filename().string() : join(parts, " ");
}

std::string result_text(const VariantOutcome& outcome) {
  const std::string& name = variant_result_names[static_cast<std::size_t>(outcome.result)];
  return outcome.largest_error ? fmt::format("{} (largest error {:.2g})", name, *outcome.largest_error) : name;
}

const KernelChange* any_change(const Trial& trial) {
  for (const TriedVariant& variant : trial.variants) {
    if (variant.change() != nullptr) return variant.change();
  }
  return nullptr;
}

const TriedVariant* best_of(const Trial& trial) {
  const TriedVariant* best = nullptr;
  for (const TriedVariant& variant : trial.variants) {
    if (variant.outcome.result > VariantOutcome::Result::close || variant.change() == nullptr ||
        !variant.change()->after_ns)
      continue;
    if (best == nullptr || variant.change()->after_ns < best->change()->after_ns) best = &variant;
  }
  return best;
}

}  // namespace warpgauge
