#include "view/launches.hpp"

#include "analysis/metrics/units.hpp"
#include "capture/json_fields.hpp"
#include "view/json/json.hpp"
#include "view/text/csv.hpp"

namespace warpgauge {

std::string render_launches_text(const TimelineSummary& timeline, const std::string& suggestion, Style style) {
  Terminal terminal(style);
  const auto time = [](double ns) { return format_quantity(ns, "ns"); };
  const auto share = [](double part) { return format_quantity(part, "share"); };
  const std::string idle = concat("The GPU was idle for ", share(timeline.idle_share), " of the ", time(timeline.span),
                                  " from its first work to its last.");
  if (timeline.overhead_bound) {
    terminal.paragraph(0,
                       concat(idle,
                              " It waits longer between launches than it works, so faster kernels will gain little. "
                              "Launch fewer and larger kernels, or use a CUDA graph."),
                       {"overhead-bound: ", Tone::warning});
  } else {
    terminal.paragraph(0, idle);
  }
  terminal.paragraph(0, concat("Streams overlapped for ", share(timeline.stream_overlap), " of the busy time",
                               timeline.copies.empty()
                                   ? "."
                                   : concat(", and kernels hid ", share(timeline.copy_overlap), " of the copying.")));
  std::vector<Terminal::Row> rows{
      Terminal::header({"share", "total", "calls", "average", "minimum", "maximum", "name"})};
  for (const auto* list : {&timeline.kernels, &timeline.copies}) {
    for (const auto& row : *list) {
      rows.push_back({share(row.share), time(row.total), format_quantity(static_cast<double>(row.calls), ""),
                      time(row.total / static_cast<double>(row.calls)), time(row.shortest), time(row.longest),
                      list == &timeline.kernels
                          ? KernelName(row.name).brief
                          : concat('[', row.name, ", ", format_quantity(row.bytes, "byte"), ']')});
    }
  }
  terminal.line();
  terminal.table(0, "rrrrrrL", rows);
  for (const auto& row : timeline.kernels) {
    if (row.waiting == 0) continue;
    terminal.paragraph(0,
                       concat(KernelName(row.name).brief, " started early, as a dependent launch, and waited ",
                              time(row.waiting), " for the kernel before it. That is not counted in its time."),
                       {"note: ", Tone::accent});
  }
  if (!suggestion.empty()) {
    terminal.line();
    terminal.line({"To profile the top kernel:"});
    terminal.line({"  ", {suggestion, Tone::bold}});
  }
  return terminal.take();
}

std::string render_launches_json(const TimelineSummary& timeline, const std::string& suggestion) {
  const auto row_json = [](const TimelineSummary::Row& row) -> Json {
    return {{"name", row.name},
            {"calls", row.calls},
            {"total_ns", number_json(row.total)},
            {"share", row.share},
            {"average_ns", row.total / static_cast<double>(row.calls)},
            {"min_ns", number_json(row.shortest)},
            {"max_ns", number_json(row.longest)}};
  };
  Json json{{"schema", 1},
            {"span_ns", number_json(timeline.span)},
            {"idle_share", timeline.idle_share},
            {"overhead_bound", timeline.overhead_bound},
            {"copy_overlap", timeline.copy_overlap},
            {"stream_overlap", timeline.stream_overlap},
            {"suggestion", text_or_null(suggestion)},
            {"kernels", Json::array()},
            {"copies", Json::array()}};
  for (const auto& row : timeline.kernels) {
    const KernelName name(row.name);
    json["kernels"].push_back(row_json(row));
    json["kernels"].back().update({{"wait_ns", number_json(row.waiting)},
                                   {"kernel", name.function},
                                   {"name", name.brief},
                                   {"demangled", name.demangled},
                                   {"mangled", name.mangled}});
  }
  for (const auto& row : timeline.copies) {
    json["copies"].push_back(row_json(row));
    json["copies"].back()["bytes"] = number_json(row.bytes);
  }
  return json_text(json);
}

std::string render_launches_csv(const TimelineSummary& timeline) {
  std::vector<Strings> rows{
      {"Kind", "Name", "Calls", "Total (ns)", "Share", "Average (ns)", "Minimum (ns)", "Maximum (ns)"}};
  for (const auto* list : {&timeline.kernels, &timeline.copies}) {
    for (const auto& row : *list) {
      rows.push_back({list == &timeline.kernels ? "kernel" : "copy", KernelName(row.name).demangled, concat(row.calls),
                      concat(row.total), concat(row.share), concat(row.total / static_cast<double>(row.calls)),
                      concat(row.shortest), concat(row.longest)});
    }
  }
  return render_rows_csv(rows);
}

}  // namespace warpgauge
