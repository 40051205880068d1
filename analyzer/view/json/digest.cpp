#include "view/json/digest.hpp"

#include "capture/json_fields.hpp"
#include "view/characters.hpp"
#include "view/json/parts.hpp"
#include "view/launch.hpp"
#include "view/wording.hpp"

namespace warpgauge {
namespace {

constexpr std::size_t most_bytes = 1800;
constexpr std::size_t longest_name = 100;
constexpr std::size_t longest_text = 400;

Json rounded(double number) { return rounded_json(number, 4); }

void add_place(Json& json, const std::optional<Location>& place) {
  if (place && !place->file.empty())
    json["line"] = concat(clipped(file_name(place->file), longest_name), ':', place->line);
}

}  // namespace

Json launch_digest(const Report& report, const LaunchReport& launch) {
  const Launch& raw = *launch.launch;
  Json json{{"id", launch.id},
            {"name", clipped(launch.name->brief, longest_name)},
            {"grid", raw.grid},
            {"block", raw.block},
            {"status", raw.status},
            {"verdict", launch.verdict},
            {"time_account", Json::array()},
            {"findings", Json::array()}};
  if (!raw.problems.empty()) json["problem"] = clipped(raw.problem(), longest_text);
  MetricIds shown = report.contents.metrics;
  for (const char* role : {"duration", "floor", "headroom", "compute", "memory", "occupancy"})
    shown.push_back(report.role(role));
  for (const MetricId id : shown) {
    const Value& value = launch.metrics->value(id);
    json["metrics"][report.catalog.metrics[id].name] = value.present() ? rounded(value.number) : Json();
  }
  for (const TimePart& part : launch.time_account) {
    Json brief{{"cause", part.cause}, {"ns", rounded(part.ns)}, {"basis", basis_name(part.basis)}};
    if (part.is_upper_bound) brief["at_most"] = true;
    add_place(brief, part.location);
    json["time_account"].push_back(std::move(brief));
  }

  // Every significant finding is listed. Then the most important get their message and advice, while there is room.
  for (const Finding& finding : launch.findings) {
    if (!is_significant(finding)) continue;
    Json brief{{"rule", finding.rule->id}, {"severity", severity_name(finding.severity)}};
    if (finding.estimated_speedup) {
      brief["estimated_speedup"] = rounded(*finding.estimated_speedup);
      brief["basis"] = basis_name(finding.basis);
      if (finding.is_upper_bound()) brief["at_most"] = true;
    }
    add_place(brief, finding.location);
    json["findings"].push_back(std::move(brief));
  }
  auto entry = json["findings"].begin();
  for (const Finding& finding : launch.findings) {
    if (!is_significant(finding)) continue;
    const Json words{{"message", finding.full_message()}, {"advice", finding.advice}};
    if (json_text(json, -1).size() + json_text(words, -1).size() > most_bytes) break;
    (entry++)->update(words);
  }
  return json;
}

std::string render_digest(const Report& report) {
  const auto& devices = report.capture.devices;
  const Json head{{"schema", 1},
                  {"device", devices.empty() ? Json() : Json(devices.front().name)},
                  {"problems", texts_of(report.problems)}};
  return json_text_with_list(head, "launches", report.launches.size(),
                             [&](std::size_t i) { return launch_digest(report, report.launches[i]); });
}

}  // namespace warpgauge
