#include "view/program/ranking.hpp"

#include <cmath>

#include "capture/json_fields.hpp"
#include "view/commands.hpp"
#include "view/json/json.hpp"
#include "view/json/parts.hpp"

namespace warpgauge {
namespace {

Json origin_json(const RankedRow& row, const RankedRecord& record) {
  const Origin& origin = record.origin;
  Json fused = Json::array();
  for (const auto& [operation, file, line] : origin.fused)
    fused.push_back({{"operator", operation}, {"file", file}, {"line", line}});
  return {{"operator", text_or_null(record.operation)},
          {"input_shapes", text_or_null(origin.input_shapes)},
          {"backward", text_or_null(origin.backward)},
          {"function", text_or_null(origin.function)},
          {"file", text_or_null(origin.file)},
          {"line", origin.line > 0 ? Json(origin.line) : Json()},
          {"model", text_or_null(origin.model)},
          {"module", text_or_null(origin.module)},
          {"fused", std::move(fused)},
          {"ranges", row.ranges}};
}

// The fields that a row and its jobs have in common.
Json job_json(const Ranking& ranking, const RankedRow& row, const RankedRecord& record) {
  Json json{{"name", row.name},
            {"calls", row.calls},
            {"timed_calls", row.timed_calls},
            {"total_ns", optional_json(record.total)},
            {"share", record.share ? Json(*record.share) : Json()},
            {"headroom", optional_json(row.headroom)},
            {"recoverable_ns", optional_json(record.recoverable)},
            {"cause", text_or_null(row.cause)},
            {"cause_ns", row.cause_ns ? number_json(std::round(*row.cause_ns)) : Json()},
            {"origin", origin_json(row, record)},
            {"launch", row.launch != nullptr ? Json(row.launch->id) : Json()},
            {"command", text_or_null(command_for(row, ranking.report.capture))}};
  json["remedy"] = row.remedy != nullptr ? Json(row.remedy->remedy) : Json();
  if (row.finding != nullptr) json["rule"] = row.finding->rule->id;
  if (row.shape && (row.jobs.empty() || ranking.by == RankBy::kernel)) json["mangled"] = row.shape->mangled;
  if (row.shape && row.jobs.empty())
    json.update(
        {{"grid", row.shape->grid}, {"block", row.shape->block}, {"dynamic_shared", row.shape->dynamic_shared}});
  return json;
}

}  // namespace

Json ranked_row_json(const Ranking& ranking, const RankedRow& row) {
  const RankedRecord record(ranking, row);
  Json json = job_json(ranking, row, record);
  json["kind"] = record.kind;
  json["jobs"] = Json::array();
  for (const RankedRow& job : row.jobs) json["jobs"].push_back(job_json(ranking, job, RankedRecord(ranking, job)));
  return json;
}

Json remedies_json(const Ranking& ranking) {
  Json remedies = Json::array();
  for (const Remedy& remedy : ranking.remedies) {
    const RankedRow place{.origin = remedy.origin};
    remedies.push_back({{"remedy", remedy.rule->remedy},
                        {"rule", remedy.rule->id},
                        {"title", remedy.rule->title},
                        {"saves_ns", number_json(std::round(remedy.saves))},
                        {"kernels", RemedyView(ranking, remedy).kernels},
                        {"origin", origin_json(place, RankedRecord(ranking, place))},
                        {"message", remedy.message},
                        {"advice", remedy.advice},
                        {"code", text_or_null(remedy.code)}});
  }
  return remedies;
}

std::string render_ranking_json(const Ranking& ranking) {
  const Report& report = ranking.report;
  Json rows = Json::array();
  for (const RankedRow& row : ranking.rows) rows.push_back(ranked_row_json(ranking, row));
  return report_json_text(
      report, {{"remedies", remedies_json(ranking)},
               {"ranking", std::move(rows)},
               {"program_findings", report.program ? program_findings_json(*report.program) : Json::array()},
               {"totals",
                {{"launches", ranking.launches},
                 {"untimed_launches", ranking.untimed_launches},
                 {"busy_ns", number_json(ranking.busy)},
                 {"idle_ns", optional_json(ranking.idle)},
                 {"set_up_ns", optional_json(ranking.set_up)},
                 {"overhead_ns", number_json(ranking.overhead)},
                 {"recoverable_in_kernels_ns", number_json(std::round(ranking.to_win_in_kernels))},
                 {"recoverable_outside_ns", number_json(std::round(ranking.to_win_outside))},
                 {"without_floor_ns", number_json(std::round(ranking.unmeasured))},
                 {"notes", notes_of(ranking)}}}});
}

}  // namespace warpgauge
