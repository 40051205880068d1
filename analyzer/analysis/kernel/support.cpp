#include "analysis/kernel/support.hpp"

#include <fmt/core.h>

#include "analysis/metrics/units.hpp"

namespace warpgauge {

std::string measured_gain_text(const ExperimentResult& result) {
  return fmt::format("Measured {}: {}, {:.2f}x faster.", result.title(), format_time(result.duration.value_or(0)),
                     result.speedup());
}

std::string small_gain_text(const ExperimentResult& result) {
  const double percent = 100 * (result.speedup() - 1);
  return concat("But measured ", result.title(), ", it is ",
                percent < 0.5 ? "no" : fmt::format("only {:.0f}%", percent), " faster.");
}

std::string counted_lines_text(const SourceProfile& source, const Metric& sum, double ns) {
  constexpr std::size_t most_lines = 3;
  constexpr double least_share = 0.02;
  std::multimap<double, std::size_t, std::greater<>> by_share;
  for (const auto& [line, count] : source.by_line(source.sum_of(sum).by_row))
    by_share.emplace(std::min(1.0, count / source.total.executed), line);
  Strings lines;
  for (const auto& [share, index] : by_share) {
    if (share < least_share || lines.size() == most_lines) break;
    const Listing::Line& line = source.code->lines[index];
    lines.push_back(fmt::format("{}:{} has {:.0f}%{} ({})", Path(line.file).filename().string(), line.line, 100 * share,
                                lines.empty() ? " of all instructions" : "", format_time(share * ns)));
  }
  return lines.empty() ? "" : concat("Counted by line: ", join(lines, ", "), '.');
}

}  // namespace warpgauge
