#include "view/program/ranking.hpp"

#include "analysis/metrics/units.hpp"
#include "view/account.hpp"
#include "view/commands.hpp"
#include "view/launch.hpp"
#include "view/program/program.hpp"
#include "view/text/parts.hpp"
#include "view/text/text.hpp"

namespace warpgauge {
namespace {

Terminal::Row ranking_row(const Ranking& ranking, const RankedRow& row) {
  const bool gains = row.recoverable.value_or(0) > 0;
  const Strings figures = figures_of(ranking, row);
  Terminal::Row cells(figures.begin(), figures.end());
  cells.front().tone = gains ? Tone::bold : Tone::plain;
  cells.emplace_back(row.kind == RankedRow::Kind::kernels ? row.name : concat('[', row.name, ']'));
  cells.emplace_back(cause_text(row), gains ? Tone::warning : Tone::plain);
  return cells;
}

void print_in_full(Terminal& terminal, const Ranking& ranking, const RankedRow& row, std::size_t most_findings) {
  terminal.line();
  terminal.paragraph(0,
                     {concat(row.name, ": about ", format_time(row.recoverable.value_or(0)), " to save"), Tone::bold});
  if (const std::string origin = origin_text(row); !origin.empty())
    terminal.paragraph(2, {"from " + origin, Tone::dim});
  if (const std::string fused = fused_text(row.origin); !fused.empty())
    terminal.paragraph(2, {"fuses " + fused, Tone::dim});
  if (row.finding != nullptr) print_program_finding(terminal, *row.finding);
  if (const LaunchReport* launch = row.launch) {
    if (!launch->time_account.empty()) {
      terminal.paragraph(2, concat("One launch", ranking.by == RankBy::kernel ? "" : " of " + row.jobs.front().name,
                                   ", replayed: ", AccountView(ranking.report, *launch).sentence()));
    }
    std::size_t shown = 0;
    for (const Finding& finding : launch->findings) {
      if (is_significant(finding) && shown++ < most_findings) print_finding(terminal, finding);
    }
    if (shown == 0 && !launch->summary.empty())
      terminal.paragraph(2, launch->summary, {launch->verdict + ": ", Tone::bold});
  }
  terminal.line({"  ", {command_for(row, ranking.report.capture), Tone::accent}});
}

void print_remedy(Terminal& terminal, const Ranking& ranking, const Remedy& remedy) {
  const RemedyView view(ranking, remedy);
  terminal.line();
  terminal.paragraph(0, {concat(remedy.rule->title, " (", view.saving, ") [", remedy.rule->remedy, ']'), Tone::bold},
                     {"remedy: ", Tone::good});
  if (!view.place.empty()) terminal.paragraph(2, {"at " + view.place, Tone::dim});
  terminal.paragraph(2, concat(remedy.message, ' ', remedy.advice));
  if (remedy.code.empty()) return;
  for (const std::string& line : split(remedy.code, '\n')) terminal.line({"    ", {line, Tone::accent}});
}

}  // namespace

void print_ranking(Terminal& terminal, const Ranking& ranking, std::size_t most_rows) {
  if (ranking.rows.empty()) return;
  const Strings headlines = headlines_of(ranking);
  for (const auto& headline : headlines)
    terminal.paragraph(0, {headline, &headline == &headlines.back() ? Tone::bold : Tone::plain});
  for (const Remedy& remedy : ranking.remedies) print_remedy(terminal, ranking, remedy);
  std::vector<Terminal::Row> rows{Terminal::header({"to save", "total", "share", "calls", "headroom",
                                                    rank_by_names[static_cast<std::size_t>(ranking.by)], "cause"})};
  Strings origins{""};
  const std::span all(ranking.rows);
  const std::size_t shown = all.size() <= most_rows + 1 ? all.size() : most_rows;
  for (const RankedRow& row : all.first(shown)) {
    rows.push_back(ranking_row(ranking, row));
    origins.push_back(origin_text(row));
  }
  if (shown < all.size()) rows.push_back(ranking_row(ranking, sum_of_rows(all.subspan(shown))));
  origins.resize(rows.size());
  terminal.line();
  terminal.table(0, "rrrrrLL", rows, origins);
  for (const auto& note : notes_of(ranking)) terminal.paragraph(0, note, {"note: ", Tone::accent});
}

std::string render_ranking_text(const Ranking& ranking, std::size_t most_rows, Style style) {
  constexpr std::size_t most_lines = 100;
  constexpr std::size_t most_in_full = 5;
  if (ranking.rows.empty()) return "";
  Terminal terminal(style);
  print_run(terminal, ranking.report,
            concat(counted(ranking.launches, "launch"), " of ", counted(ranking.names.size(), "kernel")));
  print_ranking(terminal, ranking, most_rows);
  std::size_t in_full = 0;
  for (const RankedRow& row : std::span(ranking.rows).first(std::min(most_rows, ranking.rows.size()))) {
    if (row.remedy != nullptr) continue;
    if (row.recoverable.value_or(0) <= 0 || in_full++ == most_in_full) break;
    Terminal longer = terminal;
    print_in_full(longer, ranking, row, &row == ranking.rows.data() ? 2 : 1);
    if (longer.lines() > most_lines && most_rows <= usual_ranked_rows) break;
    terminal = std::move(longer);
  }
  return terminal.take();
}

}  // namespace warpgauge
