#include "view/program/launches.hpp"

#include "capture/json_fields.hpp"
#include "view/json/json.hpp"
#include "view/json/parts.hpp"

namespace warpgauge {

std::string render_launches_json(const TimelineSummary& timeline, const std::string& suggestion) {
  const auto row_json = [](const TimelineSummary::Row& row) -> Json {
    return {{"name", row.name},
            {"calls", row.calls},
            {"total_ns", number_json(row.total)},
            {"share", row.share},
            {"average_ns", average_ns(row)},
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

}  // namespace warpgauge
