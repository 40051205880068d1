#pragma once

#include <nlohmann/json_fwd.hpp>

#include "analysis/compare/comparison.hpp"
#include "view/text/terminal.hpp"

namespace warpgauge {

std::string render_diff_text(const RunComparison& comparison, Style style);
nlohmann::json account_change_json(const KernelChange& change);
std::string render_diff_json(const RunComparison& comparison);

// Parts that other outputs share.
std::string pair_name(const KernelChange& change);
std::string change_text(std::optional<double> before, std::optional<double> after, std::string_view unit);
Strings names_of(const std::vector<const LaunchReport*>& launches);

}  // namespace warpgauge
