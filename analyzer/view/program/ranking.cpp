#include "view/program/ranking.hpp"

#include <fmt/core.h>

#include <cmath>

#include "analysis/metrics/units.hpp"
#include "view/program/program.hpp"
#include "view/wording.hpp"

namespace warpgauge {
namespace {

std::string floor_headline(const Ranking& ranking) {
  const double to_win =
      std::min(ranking.to_win_in_kernels + ranking.to_win_outside, ranking.busy + ranking.idle.value_or(0));
  const bool any_floor =
      std::any_of(ranking.rows.begin(), ranking.rows.end(), [](const auto& row) { return row.headroom; });
  const std::string outside =
      concat(format_time(ranking.to_win_outside), " can be saved in gaps, copies and tiny launches");
  if (!any_floor && ranking.to_win_in_kernels == 0)
    return concat("The kernels' floor is not known", ranking.to_win_outside > 0 ? "; " + outside : "", '.');
  const double elapsed = ranking.busy + ranking.idle.value_or(0);
  const char* kernels = ranking.filtered_out > 0 ? "the selected kernels" : "kernels";
  if (to_win == 0)
    return concat("The ", ranking.filtered_out > 0 ? "selected " : "",
                  "kernels that were measured are near their floor.");
  const std::string inside = format_time(ranking.to_win_in_kernels);
  std::string gains = ranking.to_win_outside > 0 ? outside : concat(inside, " can be saved in ", kernels);
  if (ranking.to_win_outside > 0 && ranking.to_win_in_kernels > 0) gains += concat(", and ", inside, " in ", kernels);
  return concat("These ", format_time(elapsed), " could drop to about ", format_time(elapsed - to_win), ": ", gains,
                '.');
}

std::string fix_first_headline(const Ranking& ranking) {
  const char* scope = ranking.filtered_out > 0 ? " among these rows" : "";
  const auto without_remedy = std::find_if(ranking.rows.begin(), ranking.rows.end(),
                                           [](const RankedRow& row) { return row.remedy == nullptr; });
  if (!ranking.remedies.empty() && (without_remedy == ranking.rows.end() ||
                                    ranking.remedies.front().saves >= without_remedy->recoverable.value_or(0))) {
    const Remedy& remedy = ranking.remedies.front();
    return concat("Fix first", scope, ": ", remedy.rule->cause, ", for about ", format_time(remedy.saves),
                  ", with the remedy ", remedy.rule->remedy, '.');
  }
  const RankedRow& top = ranking.remedies.empty() ? ranking.rows.front() : *without_remedy;
  if (top.recoverable.value_or(0) <= 0) {
    return concat(top.recoverable ? concat("Nothing was found to fix", scope, ". ") : "", "The most time", scope, ", ",
                  format_time(top.total), ", goes to ", top.name, '.');
  }
  const std::string line = top.origin != nullptr && top.finding == nullptr ? line_of(*top.origin) : "";
  return concat("Fix first", scope, ": ", top.name, line.empty() ? "" : concat(" (", line, ')'), ", for about ",
                format_time(top.recoverable.value_or(0)), top.cause.empty() ? "" : ": " + cause_text(top), '.');
}

// AccumulateGrad has no forward operation.
double time_without_forward_line(const Ranking& ranking) {
  double time = 0;
  for (const RankedRow& row : ranking.rows) {
    for (const RankedRow& job : row.jobs) {
      if (job.origin != nullptr && job.origin->file.empty() && has_text(job.origin->backward, "Backward"))
        time += job.total;
    }
  }
  return time;
}

std::string kind_of(const Ranking& ranking, const RankedRow& row) {
  if (row.kind == RankedRow::Kind::kernels) return rank_by_names[static_cast<std::size_t>(ranking.by)];
  return row.kind == RankedRow::Kind::copies ? "copy" : "program";
}

}  // namespace

Strings headlines_of(const Ranking& ranking) {
  if (ranking.rows.empty()) return {};
  return {ranking.report.program
              ? busy_and_idle_text(*ranking.report.program)
              : concat("The measured launches take ", format_time(ranking.busy), "; idle time was not recorded."),
          floor_headline(ranking), fix_first_headline(ranking)};
}

Strings notes_of(const Ranking& ranking) {
  Strings notes;
  const Report& report = ranking.report;
  if (ranking.set_up > least_share_noted * ranking.whole) notes.push_back(set_up_note(ranking.set_up.value_or(0)));
  if (ranking.filtered_out > 0)
    notes.push_back(concat("The filter leaves out ", format_time(ranking.filtered_out),
                           " of kernel time, which is counted as needed."));
  if (ranking.untimed_launches > 0) {
    notes.push_back(concat("The totals lack ", counted(ranking.untimed_launches, "launch"),
                           " that this capture did not time. 'warpgauge triage -- PROGRAM' times all."));
  }
  if (ranking.overhead > least_share_noted * ranking.whole) {
    notes.push_back(concat("Measuring held the program up for ", format_time(ranking.overhead),
                           ", which is taken out of the gaps."));
  }
  if (ranking.assumed_waits > least_share_noted * ranking.whole) {
    notes.push_back(concat("That includes ", format_time(ranking.assumed_waits),
                           " of pauses after measurements, which are taken to be waits for other ranks that were "
                           "being measured. 'warpgauge timeline' shows a rank's pauses without replays."));
  }
  if (const double error = std::min(ranking.uncertain, ranking.idle.value_or(0)); error > ranking.whole / 10) {
    notes.push_back(concat("The gaps may be off by about ", format_time(error),
                           ", because no warm-up shows the program's own speed. Select later steps with an NVTX range, "
                           "so that the earlier ones are only traced."));
  }
  if (const double time = time_without_forward_line(ranking); time > least_share_noted * ranking.whole) {
    notes.push_back(concat(format_time(time),
                           " of the backward pass has no line, because its forward pass was not recorded. "
                           "Select the forward pass too."));
  }
  if (ranking.remedies.size() > 1)
    notes.emplace_back(
        "Each remedy's saving is for that change alone. Where they overlap, the total counts only the largest.");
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

RankedRow sum_of_rows(std::span<const RankedRow> rows) {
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

Strings figures_of(const Ranking& ranking, const RankedRow& row) {
  const bool timed = row.timed_calls > 0;
  return {row.recoverable ? (*row.recoverable > 0 ? format_time(*row.recoverable) : "0") : "n/a",
          timed ? format_time(row.total) : "n/a", timed ? format_quantity(ranking.share(row), "share") : "n/a",
          count_text(row.calls),
          row.headroom ? fmt::format("{:.1f}x", *row.headroom) : (row.kind == RankedRow::Kind::kernels ? "n/a" : "")};
}

RankedRecord::RankedRecord(const Ranking& ranking, const RankedRow& row)
    : kind(kind_of(ranking, row)),
      origin(row.origin != nullptr ? *row.origin : Origin()),
      operation(origin.operation.empty() ? origin.backward : origin.operation) {
  if (row.timed_calls > 0) {
    total = std::round(row.total);
    share = ranking.share(row);
  }
  if (row.recoverable) recoverable = std::round(*row.recoverable);
}

RemedyView::RemedyView(const Ranking& ranking, const Remedy& remedy)
    : saving(concat("saves about ", format_time(remedy.saves), ", ",
                    format_quantity(remedy.saves / ranking.whole, "share"))),
      place(origin_text({.origin = remedy.origin, .other_origins = remedy.has_other_origins ? 1U : 0U})) {
  for (const std::string& mangled : remedy.kernels) {
    if (const auto name = ranking.names.find(mangled); name != ranking.names.end()) add_once(kernels, name->second);
  }
}

std::string cause_text(const RankedRow& row) {
  constexpr double nearly_all = 0.9;
  if (!row.cause_ns || *row.cause_ns >= nearly_all * row.recoverable.value_or(0)) return row.cause;
  return concat(format_time(*row.cause_ns), ' ', row.cause);
}

}  // namespace warpgauge
