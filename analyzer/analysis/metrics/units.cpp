#include "analysis/metrics/units.hpp"

#include <fmt/core.h>

#include <cmath>

namespace warpgauge {
namespace {

std::string with_exponent(double number) { return fmt::format("{:.{}g}", number, unit_table().significant_digits); }

std::string plain(double number) {
  const UnitTable& table = unit_table();
  const double size = std::abs(number);
  if (size >= table.largest || (size < table.smallest && size > 0)) return with_exponent(number);
  for (const auto& [below, digits] : table.decimals) {
    if (size < below && number != std::floor(number)) return fmt::format("{:.{}f}", number, digits);
  }
  std::string digits = fmt::format("{:.0f}", size);
  for (std::size_t at = digits.size(); at > 3;) digits.insert(at -= 3, ",");
  return number < 0 ? "-" + digits : digits;
}

std::string percentage(double percent) {
  const UnitTable& table = unit_table();
  return std::abs(percent) < table.largest_percent ? fmt::format("{:.{}f}%", percent, table.percent_decimals)
                                                   : with_exponent(percent) + '%';
}

std::string scaled(double number, const UnitTable::Scaled& scale) {
  std::size_t index = 0;
  for (; std::abs(number) >= scale.step && index + 1 < scale.names.size(); ++index) number /= scale.step;
  return concat(plain(number), ' ', scale.names[index]);
}

}  // namespace

const UnitTable& unit_table() {
  static const UnitTable table{
      .scaled = {{"ns", 1000, {"ns", "us", "ms", "s"}},
                 {"byte", 1024, {"B", "KiB", "MiB", "GiB", "TiB"}},
                 {"byte/s", 1000, {"B/s", "kB/s", "MB/s", "GB/s", "TB/s"}},
                 {"Hz", 1000, {"Hz", "kHz", "MHz", "GHz"}},
                 {"FLOP/s", 1000, {"FLOP/s", "kFLOP/s", "MFLOP/s", "GFLOP/s", "TFLOP/s", "PFLOP/s"}}},
      .percentages = {{"share", 100}, {"percent", 1}},
      .unspaced = {"", "x"},
      .nouns = {"block", "thread", "warp", "register", "SM", "sector", "wavefront", "request", "cycle", "wave",
                "sample", "bit"},
      .decimals = {{0.1, 3}, {9.995, 2}, {99.95, 1}},
      .percent_decimals = 1,
      .smallest = 1e-3,
      .largest = 1e18,
      .largest_percent = 1e9,
      .significant_digits = 3};
  return table;
}

std::string format_quantity(double number, std::string_view unit) {
  const UnitTable& table = unit_table();
  for (const auto& [name, factor] : table.percentages) {
    if (unit == name) return percentage(number * factor);
  }
  for (const UnitTable::Scaled& scale : table.scaled) {
    if (unit == scale.unit) return scaled(number, scale);
  }
  if (contains(table.unspaced, unit)) return concat(plain(number), unit);
  const std::string_view noun = unit.substr(0, unit.find('/'));
  return concat(plain(number), ' ', noun, number != 1 && contains(table.nouns, noun) ? "s" : "",
                unit.substr(noun.size()));
}

std::string format_value(const Value& value, std::string_view unit) {
  return value.present() ? format_quantity(value.number, unit) : "n/a";
}

}  // namespace warpgauge
