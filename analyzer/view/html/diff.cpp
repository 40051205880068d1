#include "view/diff.hpp"

#include "capture/json_fields.hpp"
#include "view/html/html.hpp"
#include "view/html/page.hpp"
#include "view/json/parts.hpp"
#include "view/wording.hpp"

namespace warpgauge {
namespace {

Json time_data(const std::optional<double>& ns) { return {{"ns", optional_json(ns)}, {"text", time_text(ns)}}; }

Json change_data(const KernelChange& change, const Catalog& catalog) {
  Json json{{"name", pair_name(change)},
            {"launch", change.after->id},
            {"before", time_data(change.before_ns)},
            {"after", time_data(change.after_ns)},
            {"direction", direction_name(change)},
            {"summary", change.summary},
            {"verdicts", Json::array({change.before->verdict, change.after->verdict})},
            {"figures", Json::array()},
            {"lines_title", changed_lines_title(change)},
            {"lines", changed_lines(change)},
            {"fixed", Json::array()},
            {"introduced", Json::array()}};
  for (const ChangedFigure& figure : changed_figures(change)) {
    json["figures"].push_back({{"title", figure.prefix + figure.title},
                               {"before", figure.before},
                               {"after", figure.after},
                               {"metric", figure.metric != nullptr ? Json(figure.metric->name) : Json()}});
  }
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
            {"is_paired", comparison.is_paired},
            {"only_before", launch_names(comparison.only_before)},
            {"only_after", launch_names(comparison.only_after)},
            {"changes", Json::array()},
            {"metrics", Json::object()}};
  for (const KernelChange& change : comparison.changes) {
    diff["changes"].push_back(change_data(change, catalog));
    for (const auto& moved : change.metrics)
      diff["metrics"][moved.metric->name] = html_metric_data(catalog, *moved.metric);
  }
  return html_page("report", {{"report", html_report_data(comparison.after)}, {"diff", std::move(diff)}});
}

}  // namespace warpgauge
