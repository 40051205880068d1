#pragma once

// The objects that several JSON reports and the HTML pages share. Each is defined here once.

#include <functional>
#include <nlohmann/json_fwd.hpp>

#include "analysis/compare/ranking.hpp"
#include "analysis/program/lanes.hpp"
#include "view/numbers.hpp"

namespace warpgauge {

// The devices, the command, and the problems and notes of the whole run.
nlohmann::json run_json(const Report& report);
nlohmann::json timeline_head_json(const Report& report, const Lanes& lanes);
// The verdict and the findings, without the measurements behind them.
nlohmann::json launch_summary_json(const Report& report, const LaunchReport& launch);
// The summary, and everything that is known about the launch.
nlohmann::json launch_json(const Report& report, const LaunchReport& launch);
// Under 2 KB: the answer, without the evidence.
nlohmann::json launch_digest(const Report& report, const LaunchReport& launch);
nlohmann::json finding_json(const Finding& finding, const LaunchReport& launch, const Catalog& catalog);
nlohmann::json program_findings_json(const ProgramReport& program);
nlohmann::json remedies_json(const Ranking& ranking);
// With its kind and its jobs.
nlohmann::json ranked_row_json(const Ranking& ranking, const RankedRow& row);
// The report of launches, added to the fields of `json`.
std::string report_json_text(const Report& report, nlohmann::json json);

nlohmann::json text_or_null(const std::string& text);
// With an indent of -1, it is one line.
std::string json_text(const nlohmann::json& json, int indent = 1);
// The object `head` with one more field, a list. Its items are made and written one at a time, to save memory.
std::string json_text_with_list(const nlohmann::json& head, const std::string& key, std::size_t count,
                                const std::function<nlohmann::json(std::size_t)>& item);

}  // namespace warpgauge
