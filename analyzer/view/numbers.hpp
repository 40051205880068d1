#pragma once

// How the formats for programs write a number.

#include <nlohmann/json_fwd.hpp>
#include <optional>

#include "definitions/formula/value.hpp"

namespace warpgauge {

// A whole number has no decimal point. One that is missing or not finite is null.
nlohmann::json number_json(double number);
nlohmann::json optional_json(const std::optional<double>& number);
nlohmann::json value_json(const Value& value);
// To so many significant digits.
nlohmann::json rounded_json(double number, int digits);

}  // namespace warpgauge
