#include "view/diff.hpp"

#include "analysis/kernel/identity.hpp"
#include "capture/json_fields.hpp"
#include "view/json/json.hpp"
#include "view/json/parts.hpp"

namespace warpgauge {
namespace {

Json account_change_json(const KernelChange& change) {
  Json parts = Json::array();
  for (const auto& [cause, before, after] : change.account)
    parts.push_back({{"cause", cause}, {"before_ns", before}, {"after_ns", after}});
  return parts;
}

Json line_changes_json(const LineChanges& changes) {
  Json lines = Json::array();
  const char* unit = changes.are_times ? "_ns" : "_executed";
  for (const auto& [source, is_removed, before, after] : changes.lines) {
    lines.push_back({{"file", source->file},
                     {"line", source->line},
                     {"text", source->text},
                     {"removed", is_removed},
                     {concat("before", unit), number_json(before)},
                     {concat("after", unit), number_json(after)}});
  }
  return lines;
}

}  // namespace

std::string render_diff_json(const RunComparison& comparison) {
  const auto side = [](const LaunchReport& launch, std::optional<double> ns) -> Json {
    return {{"id", launch.id},           {"kernel", launch.name->function},     {"name", launch.name->brief},
            {"verdict", launch.verdict}, {"identity", kernel_identity(launch)}, {"duration_ns", optional_json(ns)}};
  };
  Json json{{"schema", 1},
            {"before", run_json(comparison.before)},
            {"after", run_json(comparison.after)},
            {"kernels", Json::array()},
            {"only_before", launch_names(comparison.only_before)},
            {"only_after", launch_names(comparison.only_after)}};
  json["before"]["name"] = comparison.before_name;
  json["after"]["name"] = comparison.after_name;
  for (const KernelChange& change : comparison.changes) {
    const std::optional<double> speedup = speedup_of(change);
    Json& entry = json["kernels"].emplace_back(Json{{"before", side(*change.before, change.before_ns)},
                                                    {"after", side(*change.after, change.after_ns)},
                                                    {"change", direction_name(change)},
                                                    {"speedup", speedup ? Json(*speedup) : Json()},
                                                    {"summary", change.summary},
                                                    {"time_account", account_change_json(change)},
                                                    {"lines", line_changes_json(change.lines)},
                                                    {"metrics", Json::array()},
                                                    {"fixed", Json::array()},
                                                    {"introduced", Json::array()}});
    for (const auto& [metric, before, after] : change.metrics) {
      entry["metrics"].push_back(
          {{"name", metric->name}, {"before", number_json(before)}, {"after", number_json(after)}});
    }
    for (const Finding* finding : change.fixed)
      entry["fixed"].push_back(finding_json(*finding, *change.before, comparison.before.catalog));
    for (const Finding* finding : change.introduced)
      entry["introduced"].push_back(finding_json(*finding, *change.after, comparison.after.catalog));
  }
  return json_text(json);
}

}  // namespace warpgauge
