#pragma once

#include "analysis/kernel/report.hpp"

namespace warpgauge {

// A row for each metric of each launch; or, `raw`, a row for each launch and a column for each metric.
std::string render_csv(const Report& report, bool raw);
std::string render_rows_csv(const std::vector<Strings>& rows);

}  // namespace warpgauge
