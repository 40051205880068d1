#pragma once

#include <optional>

#include "base/text.hpp"

namespace warpgauge {

// The first four can be given as --type. Of the others, only the width matters.
enum class ElementType { f32, f16, bf16, f64, unknown, int8, int16, int32, int64 };
inline const Strings element_type_names{"f32", "f16", "bf16", "f64"};

// A floating-point element is close if |got - expected| <= absolute + relative * |expected|.
struct Tolerance {
  ElementType type = ElementType::unknown;  // of the memory whose type is not in the kernel's signature
  double relative = 0, absolute = 0;
};

// How a variant's result compares with that of the program's own launch.
struct VariantOutcome {
  enum class Result { identical, close, differs, failed };
  Result result = Result::identical;
  std::string detail;  // whole sentences
  std::optional<double> largest_error;
};
inline const Strings variant_result_names{"identical", "close", "differs", "failed"};

}  // namespace warpgauge
