#pragma once

// One self-contained page: the files of web/ and the data that they draw. web/types.d.ts describes the data.

#include <nlohmann/json_fwd.hpp>

#include "analysis/compare/comparison.hpp"

namespace warpgauge {

std::string render_html(const Report& report);
// The changes, above the later report.
std::string render_diff_html(const RunComparison& comparison);

// Parts that the pages share.
nlohmann::json html_report_data(const Report& report);
nlohmann::json html_metric_data(const Catalog& catalog, const Metric& metric);
std::string html_page(const nlohmann::json& data, const std::string& folder = "web/");

}  // namespace warpgauge
