#include "view/program/launches.hpp"

#include "analysis/metrics/units.hpp"
#include "view/text/text.hpp"
#include "view/wording.hpp"

namespace warpgauge {

std::string render_launches_text(const TimelineSummary& timeline, const std::string& suggestion, Style style) {
  Terminal terminal(style);
  terminal.paragraph(0, idle_sentence(timeline), {timeline.overhead_bound ? "overhead-bound: " : "", Tone::warning});
  terminal.paragraph(0, overlap_sentence(timeline));
  std::vector<Terminal::Row> rows{
      Terminal::header({"share", "total", "calls", "average", "minimum", "maximum", "name"})};
  for (const auto* list : {&timeline.kernels, &timeline.copies}) {
    for (const auto& row : *list) {
      rows.push_back({format_quantity(row.share, "share"), format_time(row.total), count_text(row.calls),
                      format_time(average_ns(row)), format_time(row.shortest), format_time(row.longest),
                      list == &timeline.kernels
                          ? KernelName(row.name).brief
                          : concat('[', row.name, ", ", format_quantity(row.bytes, "byte"), ']')});
    }
  }
  terminal.line();
  terminal.table(0, "rrrrrrL", rows);
  for (const auto& note : waiting_notes(timeline)) terminal.paragraph(0, note, {"note: ", Tone::accent});
  if (!suggestion.empty()) {
    terminal.line();
    terminal.line({"To profile the top kernel:"});
    terminal.line({"  ", {suggestion, Tone::bold}});
  }
  return terminal.take();
}

}  // namespace warpgauge
