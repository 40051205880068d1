#pragma once

// How the runner is driven. It is installed with the command, so this is no stable format.
//
//   warpgauge-runner compare CAPSULE         Its stdin is a socket, on which both sides write lines of JSON: a
//                                            ComparisonSetup and then Variants go in, and RunnerEvents come out.
//   warpgauge-runner launch CAPSULE FOLDER   It launches each variant that FOLDER lists once, for the collector.

#include "capsule/outcome.hpp"
#include "capture/trace_json.hpp"

namespace warpgauge {

// The code to run on a capsule's inputs.
struct Variant {
  std::string cubin;  // a file; empty for the capsule's own
  KernelShape shape;
};

// What a runner is told before its first variant.
struct ComparisonSetup {
  Tolerance tolerance;
  std::vector<ElementType> argument_types;  // what each argument points to, as far as that is known
  bool verifies = false;                    // only say whether the capsule's own code gives the recorded result
  std::vector<std::size_t> unsafe_arrays;   // the kernel faults or hangs if one of these is scrambled
};

// A line that the runner writes.
struct RunnerEvent {
  enum class Kind {
    scrambling,  // the array `index`, for the next run
    launching,   // the timeout counts from here
    ran,
    outcome,  // of the set-up, and then of each variant
    fault,    // the same, after which the runner ends
    error,    // the capsule cannot be run here; `outcome.detail` says why
  };
  Kind kind = Kind::error;
  std::size_t index = 0;
  VariantOutcome outcome;
};

WARPGAUGE_JSON_FIELDS(Variant, cubin, shape)
WARPGAUGE_JSON_FIELDS(Tolerance, type, relative, absolute)
WARPGAUGE_JSON_FIELDS(ComparisonSetup, tolerance, argument_types, verifies, unsafe_arrays)
WARPGAUGE_JSON_FIELDS(VariantOutcome, result, detail, largest_error)
WARPGAUGE_JSON_FIELDS(RunnerEvent, kind, index, outcome)

inline constexpr const char* runner_file = "warpgauge-runner";
// The files in the FOLDER of `launch`.
inline constexpr const char* runner_variants_file = "variants.json";
inline constexpr const char* runner_error_file = "error";

}  // namespace warpgauge
