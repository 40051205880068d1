#pragma once

#include <string>
#include <string_view>

#include "base/text.hpp"
#include "definitions/formula/value.hpp"

namespace warpgauge {

// The rules by which numbers are written for people. An HTML page gets a copy of this table, for the numbers that it
// formats while it runs.
struct UnitTable {
  struct Scaled {
    std::string unit;
    double step;    // from one name to the next
    Strings names;  // the smallest first
  };
  struct Decimals {
    double below;
    int digits;
  };

  std::vector<Scaled> scaled;
  std::vector<std::pair<std::string, double>> percentages;  // a unit, and the factor that makes it a percentage
  Strings unspaced;                                         // units that follow the number without a space
  Strings nouns;                                            // units that have a plural, also before a '/'
  std::vector<Decimals> decimals;                           // the first that fits; other numbers are written whole
  int percent_decimals;
  // A number outside these limits is written with an exponent, to `significant_digits`.
  double smallest, largest, largest_percent;
  int significant_digits;
};
const UnitTable& unit_table();

// Formats a value for display: "81.6%", "289 us", "512 MiB", "4 blocks". Whole counts keep every digit.
std::string format_quantity(double number, std::string_view unit);
std::string format_value(const Value& value, std::string_view unit);
inline std::string format_time(double ns) { return format_quantity(ns, "ns"); }

}  // namespace warpgauge
