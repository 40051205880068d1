#include "analysis/metrics/units.hpp"

#include <fmt/core.h>

#include <cmath>

namespace warpgauge {
namespace {

std::string plain(double number) {
  const double size = std::abs(number);
  if (size >= 1e18 || (size < 1e-3 && size > 0)) return fmt::format("{:.3g}", number);
  if (size < 99.95 && number != std::floor(number)) {
    return fmt::format("{:.{}f}", number, size < 0.1 ? 3 : (size < 9.995 ? 2 : 1));
  }
  std::string digits = fmt::format("{:.0f}", size);
  for (std::size_t at = digits.size(); at > 3;) digits.insert(at -= 3, ",");
  return number < 0 ? "-" + digits : digits;
}

std::string scaled(double number, double step, const Strings& units) {
  std::size_t index = 0;
  for (; std::abs(number) >= step && index + 1 < units.size(); ++index) number /= step;
  return concat(plain(number), ' ', units[index]);
}

}  // namespace

std::string format_quantity(double number, std::string_view unit) {
  if (unit == "share" || unit == "percent") {
    const double percent = unit == "share" ? number * 100 : number;
    return std::abs(percent) < 1e9 ? fmt::format("{:.1f}%", percent) : fmt::format("{:.3g}%", percent);
  }
  if (unit == "ns") return scaled(number, 1000, {"ns", "us", "ms", "s"});
  if (unit == "byte") return scaled(number, 1024, {"B", "KiB", "MiB", "GiB", "TiB"});
  if (unit == "byte/s") return scaled(number, 1000, {"B/s", "kB/s", "MB/s", "GB/s", "TB/s"});
  if (unit == "Hz") return scaled(number, 1000, {"Hz", "kHz", "MHz", "GHz"});
  if (unit == "FLOP/s") return scaled(number, 1000, {"FLOP/s", "kFLOP/s", "MFLOP/s", "GFLOP/s", "TFLOP/s", "PFLOP/s"});
  if (unit.empty() || unit == "x") return concat(plain(number), unit);
  static const Strings nouns{"block",     "thread",  "warp",  "register", "SM",     "sector",
                             "wavefront", "request", "cycle", "wave",     "sample", "bit"};
  const std::string_view noun = unit.substr(0, unit.find('/'));
  return concat(plain(number), ' ', noun, number != 1 && contains(nouns, noun) ? "s" : "", unit.substr(noun.size()));
}

std::string format_value(const Value& value, std::string_view unit) {
  return value.present() ? format_quantity(value.number, unit) : "n/a";
}

}  // namespace warpgauge
