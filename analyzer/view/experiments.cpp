#include "view/experiments.hpp"

#include <fmt/core.h>

#include "analysis/metrics/units.hpp"
#include "view/wording.hpp"

namespace warpgauge {
namespace {

std::string outcome_of(const ExperimentResult& result) {
  if (!result.duration) return "not timed. " + result.raw->problem;
  if (result.gain() == 0) return "no difference";
  return result.gain() > 0 ? fmt::format("{:.2f}x faster", result.speedup())
                           : fmt::format("{:.2f}x slower", 1 / result.speedup());
}

}  // namespace

std::vector<ExperimentRow> experiment_rows(const LaunchReport& launch) {
  std::vector<ExperimentRow> rows;
  for (const ExperimentResult& result : launch.experiments) {
    const bool has_line = result.raw->is_one_line && result.location;
    rows.push_back({&result,
                    has_line ? "only " + line_name(result.location->file, result.location->line) : result.title(),
                    result.duration ? format_time(*result.duration) : "", outcome_of(result)});
  }
  return rows;
}

std::string overlap_text(const Report& report, const LaunchReport& launch) {
  if (launch.experiments.empty() || !launch.metrics->value(report.role("overlap")).present()) return "";
  const auto text = [&](const char* role) { return launch.metrics->text(report.role(role)); };
  return concat("Memory alone takes ", text("memory_alone"), " and arithmetic alone ", text("arithmetic_alone"),
                ", so ", text("overlap"), " of the shorter hides behind the longer.");
}

}  // namespace warpgauge
