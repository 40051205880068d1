#pragma once

// What the formats show of the variants of a capsule's kernel.

#include "analysis/compare/trial.hpp"

namespace warpgauge {

// What tells the variant from the others and from the capsule's launch: "TILE=32 block=32x8"; or else its file.
std::string label_of(const Trial& trial, const TriedVariant& variant);
// "identical", or "close (largest error 3.8e-06)".
std::string result_text(const VariantOutcome& outcome);
// Null if nothing was measured.
const KernelChange* any_change(const Trial& trial);
// The fastest whose result is right; null if there is none.
const TriedVariant* best_of(const Trial& trial);

}  // namespace warpgauge
