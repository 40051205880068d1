#pragma once

#include <limits>

#include "definitions/formula/value.hpp"

namespace warpgauge {

// The possible outcomes of a value that is not measured yet: a number in [low, high], or missing for one of the reasons
// in `absences`.
struct Bounds {
  static constexpr double unlimited = std::numeric_limits<double>::infinity();

  // The exact bounds of a value that is not pending.
  static Bounds of(const Value& value);
  static constexpr unsigned bit(Absence absence) { return 1U << static_cast<unsigned>(absence); }

  // Extends these bounds to include `other`.
  void widen(const Bounds& other);

  [[nodiscard]] bool may_be_number() const { return low <= high; }
  [[nodiscard]] bool may_be_true() const { return may_be_number() && (low != 0 || high != 0); }
  [[nodiscard]] bool may_be_false() const { return low <= 0 && high >= 0; }
  [[nodiscard]] bool is_true() const { return absences == 0 && !may_be_false(); }
  [[nodiscard]] bool is_false() const { return absences == 0 && !may_be_true(); }
  [[nodiscard]] bool may_be_unknown() const { return (absences & ~does_not_apply) != 0; }

  static constexpr unsigned does_not_apply =
      1U << static_cast<unsigned>(Absence::nothing_to_measure) | 1U << static_cast<unsigned>(Absence::not_on_chip);

  double low = unlimited, high = -unlimited;
  unsigned absences = 0;  // a mask of `bit(absence)`
};

}  // namespace warpgauge
