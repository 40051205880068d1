#pragma once

#include <string>
#include <string_view>

namespace warpgauge {

// Why a value is missing. Where several reasons meet, the later one wins.
enum class Absence {
  none,
  nothing_to_measure,  // 0 / 0: a rate of something that never happened
  undefined,           // no finite result
  not_collected,
  not_on_chip,  // or not to be had of this kernel, as is what needs the code of a closed library
  pending,      // a later round could collect it, so nothing may stand in for it
};

// A number, or a reason why there is none. Truth is 1 or 0.
struct Value {
  double number = 0;
  Absence absence = Absence::none;
  std::string_view reason;  // lasts as long as the process

  static Value of(double number) { return {number, Absence::none, {}}; }
  static Value missing(Absence absence, std::string reason);

  [[nodiscard]] bool present() const { return absence == Absence::none; }
  [[nodiscard]] bool is_true() const { return present() && number != 0; }
  [[nodiscard]] bool is_false() const { return present() && number == 0; }
  // Measuring again would not supply it.
  [[nodiscard]] bool does_not_apply() const {
    return absence == Absence::nothing_to_measure || absence == Absence::not_on_chip;
  }
};

}  // namespace warpgauge
