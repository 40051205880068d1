#include "view/diff.hpp"

#include "view/text/parts.hpp"
#include "view/text/text.hpp"
#include "view/wording.hpp"

namespace warpgauge {

Tone tone_of(const KernelChange& change) {
  using Direction = KernelChange::Direction;
  return change.direction == Direction::faster ? Tone::good
                                               : (change.direction == Direction::slower ? Tone::error : Tone::dim);
}

void print_reasons(Terminal& terminal, const KernelChange& change) {
  if (change.before->verdict != change.after->verdict)
    terminal.paragraph(2, concat(change.before->verdict, " -> ", change.after->verdict));
  std::vector<Terminal::Row> rows;
  for (const ChangedFigure& figure : changed_figures(change))
    rows.push_back({figure.prefix + figure.title, figure.before, "->", figure.after});
  terminal.table(2, "Lrlr", rows);
  rows.clear();
  for (const Strings& line : changed_lines(change))
    rows.push_back({{line[0], Tone::accent}, line[1], "->", line[2], line[3]});
  if (!rows.empty()) terminal.paragraph(2, {concat(changed_lines_title(change), ':'), Tone::dim});
  terminal.table(4, "lrlrL", rows);
  for (const Finding* finding : change.fixed)
    terminal.paragraph(2, concat(finding->rule->title, " [", finding->rule->id, "]"), {"fixed: ", Tone::good});
  if (!change.introduced.empty()) terminal.paragraph(2, {"introduced:", Tone::error});
  for (const Finding* finding : change.introduced) print_finding(terminal, *finding);
}

std::string render_diff_text(const RunComparison& comparison, Style style) {
  Terminal terminal(style);
  terminal.paragraph(0, comparison.before_name, {"before: ", Tone::bold});
  terminal.paragraph(0, comparison.after_name, {"after:  ", Tone::bold});
  terminal.line();
  std::vector<Terminal::Row> rows{Terminal::header({"kernel", "before", "after", "change"})};
  for (const KernelChange& change : comparison.changes) {
    rows.push_back({pair_name(change),
                    time_text(change.before_ns),
                    time_text(change.after_ns),
                    {change.summary, tone_of(change)}});
  }
  if (!comparison.changes.empty()) terminal.table(0, "Lrrl", rows);
  for (const KernelChange& change : comparison.changes) {
    if (change.account.empty() && change.metrics.empty() && change.fixed.empty() && change.introduced.empty() &&
        change.lines.lines.empty())
      continue;
    terminal.line();
    terminal.paragraph(0, change.summary, {pair_name(change) + ": ", Tone::bold});
    print_reasons(terminal, change);
  }
  for (const auto& [label, launches] :
       {std::pair{"only before: ", &comparison.only_before}, std::pair{"only after: ", &comparison.only_after}}) {
    if (launches->empty()) continue;
    terminal.line();
    terminal.paragraph(0, join(launch_names(*launches), ", "), {label, Tone::bold});
  }
  return terminal.take();
}

}  // namespace warpgauge
