#include "view/ranking.hpp"

#include <cmath>

#include "capture/json_fields.hpp"
#include "view/html/html.hpp"
#include "view/json/json.hpp"
#include "view/text/csv.hpp"

namespace warpgauge {
namespace {

std::string kind_of(const Ranking& ranking, const RankedRow& row) {
  if (row.kind == RankedRow::Kind::kernels) return rank_by_names[static_cast<std::size_t>(ranking.by)];
  return row.kind == RankedRow::Kind::copies ? "copy" : "program";
}

Json origin_json(const RankedRow& row) {
  const Origin origin = row.origin != nullptr ? *row.origin : Origin();
  return {{"operator", text_or_null(origin.operation.empty() ? origin.backward : origin.operation)},
          {"input_shapes", text_or_null(origin.input_shapes)},
          {"backward", text_or_null(origin.backward)},
          {"function", text_or_null(origin.function)},
          {"file", text_or_null(origin.file)},
          {"line", origin.line > 0 ? Json(origin.line) : Json()},
          {"ranges", row.ranges}};
}

Json row_json(const Ranking& ranking, const RankedRow& row, bool for_page) {
  const bool timed = row.timed_calls > 0;
  Json json{{"name", row.name},
            {"calls", row.calls},
            {"timed_calls", row.timed_calls},
            {"total_ns", timed ? number_json(std::round(row.total)) : Json()},
            {"share", timed ? Json(ranking.share(row)) : Json()},
            {"headroom", optional_json(row.headroom)},
            {"recoverable_ns", row.recoverable ? number_json(std::round(*row.recoverable)) : Json()},
            {"cause", text_or_null(row.cause)},
            {"origin", origin_json(row)},
            {"launch", row.launch != nullptr ? Json(row.launch->id) : Json()},
            {"command", text_or_null(row.command)}};
  if (row.finding != nullptr) json["rule"] = row.finding->rule->id;
  if (for_page) json["origin_text"] = origin_text(row);
  if (row.shape && (row.jobs.empty() || ranking.by == RankBy::kernel)) json["mangled"] = row.shape->mangled;
  if (row.shape && row.jobs.empty())
    json.update(
        {{"grid", row.shape->grid}, {"block", row.shape->block}, {"dynamic_shared", row.shape->dynamic_shared}});
  return json;
}

Json rows_json(const Ranking& ranking, bool for_page) {
  Json rows = Json::array();
  for (const RankedRow& row : ranking.rows) {
    Json& json = rows.emplace_back(row_json(ranking, row, for_page));
    json["kind"] = kind_of(ranking, row);
    json["jobs"] = Json::array();
    for (const RankedRow& job : row.jobs) json["jobs"].push_back(row_json(ranking, job, for_page));
  }
  return rows;
}

Json findings_json(const Report& report) {
  return report.program ? program_findings_json(*report.program) : Json::array();
}

}  // namespace

std::string render_ranking_json(const Ranking& ranking) {
  return render_json(ranking.report,
                     {{"ranking", rows_json(ranking, false)},
                      {"program_findings", findings_json(ranking.report)},
                      {"totals",
                       {{"launches", ranking.launches},
                        {"untimed_launches", ranking.untimed_launches},
                        {"busy_ns", number_json(ranking.busy)},
                        {"idle_ns", optional_json(ranking.idle)},
                        {"set_up_ns", optional_json(ranking.set_up)},
                        {"recoverable_in_kernels_ns", number_json(std::round(ranking.to_win_in_kernels))},
                        {"recoverable_outside_ns", number_json(std::round(ranking.to_win_outside))},
                        {"without_floor_ns", number_json(std::round(ranking.unmeasured))},
                        {"notes", notes_of(ranking)}}}});
}

std::string render_ranking_csv(const Ranking& ranking) {
  std::vector<Strings> rows{{"Kind", "Name", "Calls", "Total (ns)", "Share", "Headroom", "Recoverable (ns)", "Cause",
                             "Operator", "Function", "File", "Line", "Launch"}};
  for (const Json& row : rows_json(ranking, false)) {
    Strings& cells = rows.emplace_back();
    for (const char* path :
         {"/kind", "/name", "/calls", "/total_ns", "/share", "/headroom", "/recoverable_ns", "/cause",
          "/origin/operator", "/origin/function", "/origin/file", "/origin/line", "/launch"}) {
      const Json& cell = row.at(Json::json_pointer(path));
      cells.push_back(cell.is_string() ? cell.get<std::string>() : (cell.is_null() ? "" : cell.dump()));
    }
  }
  return render_rows_csv(rows);
}

Json html_ranking_data(const Ranking& ranking) {
  return {{"by", rank_by_names[static_cast<std::size_t>(ranking.by)]},
          {"headlines", headlines_of(ranking)},
          {"notes", notes_of(ranking)},
          {"rows", rows_json(ranking, true)},
          {"findings", findings_json(ranking.report)}};
}

std::string render_ranking_html(const Ranking& ranking) {
  return html_page({{"report", html_report_data(ranking.report)}, {"ranking", html_ranking_data(ranking)}});
}

}  // namespace warpgauge
