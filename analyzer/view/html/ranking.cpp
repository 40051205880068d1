#include "view/program/ranking.hpp"

#include "capture/json_fields.hpp"
#include "view/html/html.hpp"
#include "view/html/page.hpp"
#include "view/json/parts.hpp"
#include "view/program/program.hpp"

namespace warpgauge {
namespace {

void add_row_texts(Json& json, const Ranking& ranking, const RankedRow& row) {
  json["figures"] = figures_of(ranking, row);
  json["cause"] = cause_text(row);
  const std::string fused = fused_text(row.origin);
  json["origin_text"] = concat(origin_text(row), fused.empty() ? "" : "; fuses ", fused);
  json["shape"] = row.shape && row.jobs.empty() ? format_shape(*row.shape) : "";
}

}  // namespace

std::string render_ranking_html(const Ranking& ranking) {
  const Report& report = ranking.report;
  Json data{{"by", rank_by_names[static_cast<std::size_t>(ranking.by)]},
            {"headlines", headlines_of(ranking)},
            {"notes", notes_of(ranking)},
            {"rows", Json::array()},
            {"findings", report.program ? html_program_findings(*report.program) : Json::array()}};
  data["remedies"] = remedies_json(ranking);
  for (std::size_t i = 0; i < ranking.remedies.size(); ++i) {
    const RemedyView view(ranking, ranking.remedies[i]);
    data["remedies"][i].update({{"saving", view.saving}, {"place", view.place}});
  }
  for (const RankedRow& row : ranking.rows) {
    Json& json = data["rows"].emplace_back(ranked_row_json(ranking, row));
    add_row_texts(json, ranking, row);
    for (std::size_t i = 0; i < row.jobs.size(); ++i) add_row_texts(json["jobs"][i], ranking, row.jobs[i]);
  }
  return html_page("report", {{"report", html_report_data(report)}, {"ranking", std::move(data)}});
}

}  // namespace warpgauge
