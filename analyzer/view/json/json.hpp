#pragma once

#include <nlohmann/json_fwd.hpp>

#include "analysis/kernel/report.hpp"

namespace warpgauge {

std::string render_json(const Report& report);

// Parts that other outputs share.
// The report, added to the fields of `json`.
std::string render_json(const Report& report, nlohmann::json json);
nlohmann::json optional_json(const std::optional<double>& number);
nlohmann::json text_or_null(const std::string& text);
nlohmann::json program_findings_json(const ProgramReport& program);
nlohmann::json time_account_json(const LaunchReport& launch);
nlohmann::json finding_json(const Finding& finding, const LaunchReport& launch, const Catalog& catalog);
nlohmann::json launch_json(const Report& report, const LaunchReport& launch);
// Everything but the launches.
nlohmann::json run_json(const Report& report);
// Whole numbers have no decimal point.
nlohmann::json number_json(double number);
std::string json_text(const nlohmann::json& json, int indent = 1);
// `head`, an object, with a list added whose items are made and written one at a time, a line each.
std::string json_text_with_list(const nlohmann::json& head, const std::string& key, std::size_t count,
                                const std::function<nlohmann::json(std::size_t)>& item);

}  // namespace warpgauge
