#pragma once

#include <string>
#include <string_view>

namespace warpgauge {

// Why a value is missing. If the operands of a formula are missing for different reasons, the later enumerator wins.
enum class Absence {
  none,
  nothing_to_measure,  // 0 / 0: a rate of something that never happened
  undefined,           // no finite result
  not_collected,
  not_on_chip,  // also if unobtainable for this kernel, such as a value that needs a closed library's code
  pending,      // a later round could collect it, so no fallback formula may be used
};

// A number, or the reason why there is none. True is 1 and false is 0.
struct Value {
  double number = 0;
  Absence absence = Absence::none;
  std::string_view reason;  // valid until the process ends

  static Value of(double number) { return {number, Absence::none, {}}; }
  static Value missing(Absence absence, std::string reason);

  [[nodiscard]] bool present() const { return absence == Absence::none; }
  [[nodiscard]] bool is_true() const { return present() && number != 0; }
  [[nodiscard]] bool is_false() const { return present() && number == 0; }
  // Whether the value cannot exist for this launch, so that measuring again would not supply it.
  [[nodiscard]] bool does_not_apply() const {
    return absence == Absence::nothing_to_measure || absence == Absence::not_on_chip;
  }
};

}  // namespace warpgauge
