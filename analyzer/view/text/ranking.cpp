#include "view/ranking.hpp"

#include <fmt/core.h>

#include "analysis/metrics/units.hpp"
#include "view/text/text.hpp"

namespace warpgauge {
namespace {

std::string count_text(std::uint64_t count) { return format_quantity(static_cast<double>(count), ""); }

std::string floor_headline(const Ranking& ranking) {
  const double to_win =
      std::min(ranking.to_win_in_kernels + ranking.to_win_outside, ranking.busy + ranking.idle.value_or(0));
  const bool any_floor =
      std::any_of(ranking.rows.begin(), ranking.rows.end(), [](const auto& row) { return row.headroom; });
  const std::string outside =
      concat(format_time(ranking.to_win_outside), " can be won in gaps, copies and tiny launches");
  if (!any_floor)
    return concat("The kernels' floor is not known", ranking.to_win_outside > 0 ? "; " + outside : "", '.');
  const double elapsed = ranking.busy + ranking.idle.value_or(0);
  if (to_win == 0) return "The kernels that were measured are near their floor.";
  const std::string inside = format_time(ranking.to_win_in_kernels);
  std::string gains = ranking.to_win_outside > 0 ? outside : inside + " can be won in kernels";
  if (ranking.to_win_outside > 0 && ranking.to_win_in_kernels > 0) gains += concat(", and ", inside, " in kernels");
  return concat("About ", format_time(elapsed - to_win), " would do for these ", format_time(elapsed), ": ", gains,
                '.');
}

std::string lever_headline(const Ranking& ranking) {
  const RankedRow& top = ranking.rows.front();
  if (top.recoverable.value_or(0) <= 0) {
    return concat(top.recoverable ? "Nothing was found to fix. " : "", "The most time, ", format_time(top.total),
                  ", goes to ", top.name, '.');
  }
  const std::string line = top.origin != nullptr && top.finding == nullptr ? line_of(*top.origin) : "";
  return concat("Fix first: ", top.name, line.empty() ? "" : concat(" (", line, ')'), ", for about ",
                format_time(top.recoverable.value_or(0)), top.cause.empty() ? "" : ": " + top.cause, '.');
}

Terminal::Row table_row(const Ranking& ranking, const RankedRow& row) {
  const bool timed = row.timed_calls > 0;
  const bool gains = row.recoverable.value_or(0) > 0;
  return {{row.recoverable ? (gains ? format_time(*row.recoverable) : "0") : "n/a", gains ? Tone::bold : Tone::plain},
          timed ? format_time(row.total) : "n/a",
          timed ? format_quantity(ranking.share(row), "share") : "n/a",
          count_text(row.calls),
          row.headroom ? fmt::format("{:.1f}x", *row.headroom) : (row.kind == RankedRow::Kind::kernels ? "n/a" : ""),
          row.kind == RankedRow::Kind::kernels ? row.name : concat('[', row.name, ']'),
          {row.cause, gains ? Tone::warning : Tone::plain}};
}

RankedRow sum_of(std::span<const RankedRow> rows) {
  RankedRow sum{RankedRow::Kind::program, counted(rows.size(), "more row")};
  double near_floor = 0;
  for (const RankedRow& row : rows) {
    sum.calls += row.calls;
    sum.timed_calls += row.timed_calls;
    sum.total += row.total;
    if (row.recoverable) sum.recoverable = sum.recoverable.value_or(0) + *row.recoverable;
    if (row.headroom && row.recoverable == 0) near_floor += row.total - row.unmeasured;
  }
  if (near_floor > 0) sum.cause = format_time(near_floor) + " near its floor";
  return sum;
}

void print_in_full(Terminal& terminal, const Ranking& ranking, const RankedRow& row, std::size_t most_findings) {
  terminal.line();
  terminal.paragraph(0,
                     {concat(row.name, ": about ", format_time(row.recoverable.value_or(0)), " to win"), Tone::bold});
  if (const std::string origin = origin_text(row); !origin.empty())
    terminal.paragraph(2, {"from " + origin, Tone::dim});
  if (row.finding != nullptr) print_program_finding(terminal, *row.finding);
  if (const LaunchReport* launch = row.launch) {
    if (!launch->time_account.empty()) {
      terminal.paragraph(2, concat("One launch", ranking.by == RankBy::kernel ? "" : " of " + row.jobs.front().name,
                                   ", replayed: ", time_account_text(ranking.report, *launch)));
    }
    std::size_t shown = 0;
    for (const Finding& finding : launch->findings) {
      if ((finding.severity > Severity::info || finding.claim > 0) && shown++ < most_findings)
        print_finding(terminal, finding);
    }
    if (shown == 0 && !launch->summary.empty())
      terminal.paragraph(2, launch->summary, {launch->verdict + ": ", Tone::bold});
  }
  terminal.line({"  ", {row.command, Tone::accent}});
}

}  // namespace

std::string origin_text(const RankedRow& row) {
  Strings parts;
  if (const Origin* origin = row.origin) {
    parts = {line_of(*origin), operation_of(*origin), origin->input_shapes};
    std::erase_if(parts, [&row](const std::string& part) { return part.empty() || part == row.name; });
  }
  if (!row.ranges.empty() && (row.origin == nullptr || row.origin->operation.empty()))
    parts.push_back((parts.empty() ? "the range " : "in ") + join(row.ranges, "/"));
  if (row.other_origins > 0 && !parts.empty()) parts.emplace_back("and elsewhere");
  return join(parts, " ");
}

std::string busy_and_idle_text(double busy, std::optional<double> idle) {
  if (!idle) return concat("The GPU worked for ", format_time(busy), "; its idle time was not recorded.");
  return concat("From its first work to its last, the GPU worked for ", format_time(busy), " and was idle for ",
                format_time(*idle), " (", format_quantity(busy + *idle > 0 ? *idle / (busy + *idle) : 0, "share"),
                ").");
}

std::string set_up_note(double set_up) {
  return concat(format_time(set_up),
                " of gaps before kernels first ran are taken for set-up, and left out. To see only steady "
                "work, mark it with an NVTX range and give --nvtx-include.");
}

Strings headlines_of(const Ranking& ranking) {
  if (ranking.rows.empty()) return {};
  return {ranking.report.program
              ? busy_and_idle_text(ranking.busy, ranking.idle)
              : concat("The measured launches take ", format_time(ranking.busy), "; idle time was not recorded."),
          floor_headline(ranking), lever_headline(ranking)};
}

Strings notes_of(const Ranking& ranking) {
  constexpr double least_share_noted = 0.02;
  Strings notes;
  const Report& report = ranking.report;
  if (ranking.set_up > least_share_noted * ranking.whole) notes.push_back(set_up_note(ranking.set_up.value_or(0)));
  if (ranking.untimed_launches > 0) {
    notes.push_back(concat("The totals lack ", counted(ranking.untimed_launches, "launch"),
                           " that this capture did not time. 'warpgauge triage -- PROGRAM' times all."));
  }
  if (report.program && !ranking.idle)
    notes.emplace_back("Kernels were timed between replays, so gaps and copies are unknown.");
  for (const LaunchReport& launch : report.launches) {
    const Problems& problems = launch.launch->problems;
    const auto denial = std::find_if(problems.begin(), problems.end(), [](const Problem& problem) {
      return problem.code == ProblemCode::counters_forbidden || problem.code == ProblemCode::counters_busy;
    });
    if (denial == problems.end()) continue;
    notes.push_back(
        "Without counters, a cause that starts with 'perhaps' is a guess from the launch's shape and its code. " +
        denial->text());
    return notes;
  }
  if (ranking.unmeasured > least_share_noted * ranking.whole)
    notes.push_back(
        concat(format_time(ranking.unmeasured), " of the kernels' time has no floor, and is counted as needed."));
  return notes;
}

void print_program_finding(Terminal& terminal, const ProgramFinding& finding) {
  terminal.paragraph(
      2,
      {concat(finding.rule->title, " (about ", format_time(finding.at_stake), " at stake) [", finding.rule->id, ']'),
       Tone::bold},
      {severity_names[static_cast<std::size_t>(finding.severity)] + ": ", tone_of(finding.severity)});
  terminal.paragraph(4, finding.message);
  if (!finding.advice.empty()) terminal.paragraph(4, finding.advice, {"Try: ", Tone::good});
}

void print_ranking(Terminal& terminal, const Ranking& ranking, std::size_t most_rows) {
  if (ranking.rows.empty()) return;
  const Strings headlines = headlines_of(ranking);
  for (const auto& headline : headlines)
    terminal.paragraph(0, {headline, &headline == &headlines.back() ? Tone::bold : Tone::plain});
  std::vector<Terminal::Row> rows{Terminal::header(
      {"to win", "total", "share", "calls", "headroom", rank_by_names[static_cast<std::size_t>(ranking.by)], "cause"})};
  Strings origins{""};
  const std::span all(ranking.rows);
  const std::size_t shown = all.size() <= most_rows + 1 ? all.size() : most_rows;
  for (const RankedRow& row : all.first(shown)) {
    rows.push_back(table_row(ranking, row));
    origins.push_back(origin_text(row));
  }
  if (shown < all.size()) rows.push_back(table_row(ranking, sum_of(all.subspan(shown))));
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
            concat(counted(ranking.launches, "launch"), " of ", counted(ranking.kernels, "kernel")));
  print_ranking(terminal, ranking, most_rows);
  for (const RankedRow& row : std::span(ranking.rows).first(std::min({most_in_full, most_rows, ranking.rows.size()}))) {
    if (row.recoverable.value_or(0) <= 0) break;
    Terminal longer = terminal;
    print_in_full(longer, ranking, row, &row == ranking.rows.data() ? 2 : 1);
    if (longer.lines() > most_lines && most_rows <= usual_ranked_rows) break;
    terminal = std::move(longer);
  }
  return terminal.take();
}

}  // namespace warpgauge
