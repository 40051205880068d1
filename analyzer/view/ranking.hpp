#pragma once

#include <nlohmann/json_fwd.hpp>

#include "analysis/compare/ranking.hpp"
#include "view/text/terminal.hpp"

namespace warpgauge {

inline constexpr std::size_t usual_ranked_rows = 15;

// With no more than the usual rows, it fits 100 lines.
std::string render_ranking_text(const Ranking& ranking, std::size_t most_rows, Style style);
std::string render_ranking_json(const Ranking& ranking);
std::string render_ranking_csv(const Ranking& ranking);
std::string render_ranking_html(const Ranking& ranking);

// Parts that other outputs share.
void print_ranking(Terminal& terminal, const Ranking& ranking, std::size_t most_rows);
void print_program_finding(Terminal& terminal, const ProgramFinding& finding);
nlohmann::json html_ranking_data(const Ranking& ranking);
// The GPU's time, the floor for the whole, and the largest lever.
Strings headlines_of(const Ranking& ranking);
// What the figures leave out.
Strings notes_of(const Ranking& ranking);
std::string busy_and_idle_text(double busy, std::optional<double> idle);
std::string set_up_note(double set_up);
// "train.py:31 aten::mm [64x512, 512x512]", or "".
std::string origin_text(const RankedRow& row);

}  // namespace warpgauge
