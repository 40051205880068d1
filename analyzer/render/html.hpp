#pragma once

// One self-contained page: the files of web/ and the data that they draw. web/types.d.ts describes the data.

#include <nlohmann/json_fwd.hpp>

#include "analysis/report.hpp"

namespace warpgauge {

std::string render_html(const Report& report);

// Parts that the pages share.
nlohmann::json html_report_data(const Report& report);
std::string html_page(const nlohmann::json& data);

}  // namespace warpgauge
