#include "view/diff.hpp"

#include <nlohmann/json.hpp>

#include "view/html/html.hpp"
#include "view/json/json.hpp"

namespace warpgauge {
namespace {

using Json = nlohmann::json;

Json change_data(const KernelChange& change, const Catalog& catalog) {
  Json json{{"name", pair_name(change)},
            {"launch", change.after->id},
            {"before", change.before_ns ? number_json(*change.before_ns) : Json()},
            {"after", change.after_ns ? number_json(*change.after_ns) : Json()},
            {"direction", direction_names[static_cast<std::size_t>(change.direction)]},
            {"summary", change.summary},
            {"verdicts", Json::array({change.before->verdict, change.after->verdict})},
            {"time_account", account_change_json(change)},
            {"metrics", Json::array()},
            {"fixed", Json::array()},
            {"introduced", Json::array()}};
  for (const auto& moved : change.metrics)
    json["metrics"].push_back({{"name", moved.metric->name}, {"before", moved.before}, {"after", moved.after}});
  for (const Finding* finding : change.fixed) json["fixed"].push_back(finding_json(*finding, *change.before, catalog));
  for (const Finding* finding : change.introduced)
    json["introduced"].push_back(finding_json(*finding, *change.after, catalog));
  return json;
}

}  // namespace

std::string render_diff_html(const RunComparison& comparison) {
  const Catalog& catalog = comparison.after.catalog;
  Json diff{{"before", run_json(comparison.before)},
            {"names", Json::array({comparison.before_name, comparison.after_name})},
            {"only_before", names_of(comparison.only_before)},
            {"only_after", names_of(comparison.only_after)},
            {"changes", Json::array()},
            {"metrics", Json::object()}};
  for (const KernelChange& change : comparison.changes) {
    diff["changes"].push_back(change_data(change, catalog));
    for (const auto& moved : change.metrics)
      diff["metrics"][moved.metric->name] = html_metric_data(catalog, *moved.metric);
  }
  return html_page({{"report", html_report_data(comparison.after)}, {"diff", std::move(diff)}});
}

}  // namespace warpgauge
