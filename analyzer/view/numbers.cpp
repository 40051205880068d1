#include "view/numbers.hpp"

#include <fmt/core.h>

#include <cmath>

#include "capture/json_fields.hpp"

namespace warpgauge {

Json number_json(double number) {
  constexpr double largest_exact = 9e15;
  if (!std::isfinite(number)) return nullptr;
  return std::abs(number) < largest_exact && number == std::floor(number) ? Json(static_cast<std::int64_t>(number))
                                                                          : Json(number);
}

Json optional_json(const std::optional<double>& number) { return number ? number_json(*number) : Json(); }

Json value_json(const Value& value) { return value.present() ? number_json(value.number) : Json(); }

Json rounded_json(double number, int digits) {
  return number_json(parse_number(fmt::format("{:.{}g}", number, digits)).value_or(number));
}

}  // namespace warpgauge
