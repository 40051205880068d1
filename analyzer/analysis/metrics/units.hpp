#pragma once

#include <string>
#include <string_view>

#include "base/text.hpp"
#include "definitions/formula/value.hpp"

namespace warpgauge {

// Formats a value for display: "81.6%", "289 us", "512 MiB", "4 blocks". Whole counts keep every digit.
std::string format_quantity(double number, std::string_view unit);
std::string format_value(const Value& value, std::string_view unit);
inline std::string format_time(double ns) { return format_quantity(ns, "ns"); }

}  // namespace warpgauge
