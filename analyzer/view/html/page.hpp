#pragma once

// A page is a script and a style sheet from web/bundles/, and the data that the script draws. The types.d.ts files of
// web/ declare what each script reads of it.

#include <nlohmann/json_fwd.hpp>

#include "analysis/kernel/report.hpp"

namespace warpgauge {

// `bundle` is "report", "timeline" or "handout".
std::string html_page(const std::string& bundle, nlohmann::json data);

// The parts of the data that several pages share.
void add_page_header(nlohmann::json& run, const Report& report);
nlohmann::json html_program_findings(const ProgramReport& program);
nlohmann::json html_report_data(const Report& report);
nlohmann::json html_metric_data(const Catalog& catalog, const Metric& metric);

}  // namespace warpgauge
