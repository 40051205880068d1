#include "service/formats.hpp"

#include "base/version.hpp"
#include "gate/formats/formats.hpp"
#include "view/commands.hpp"
#include "view/html/html.hpp"
#include "view/json/digest.hpp"
#include "view/json/json.hpp"
#include "view/text/csv.hpp"
#include "view/text/markdown.hpp"

namespace warpgauge {
namespace {

TimelineSummary summary_of(const Capture& capture) {
  return TimelineSummary(chosen_work(capture.traces, capture.traced));
}

}  // namespace

const Formats<Report> report_formats{{
    {Format::text,
     [](const Report& report, const Presentation& how) { return render_text(report, how.text, how.style); }},
    {Format::json, [](const Report& report, const Presentation&) { return render_json(report); }},
    {Format::digest, [](const Report& report, const Presentation&) { return render_digest(report); }},
    {Format::csv,
     [](const Report& report, const Presentation& how) { return render_csv(report, how.text.page == Page::raw); }},
    {Format::markdown, [](const Report& report, const Presentation&) { return render_markdown(report); }},
    {Format::html, [](const Report& report, const Presentation&) { return render_html(report); }},
}};

const Formats<Report> ranking_formats{{
    {Format::text,
     [](const Report& report, const Presentation& how) {
       return render_ranking_text(Ranking(report, how.rank_by), how.ranked_rows, how.style);
     }},
    {Format::json,
     [](const Report& report, const Presentation& how) { return render_ranking_json(Ranking(report, how.rank_by)); }},
    {Format::digest, [](const Report& report, const Presentation&) { return render_digest(report); }},
    {Format::csv,
     [](const Report& report, const Presentation& how) { return render_ranking_csv(Ranking(report, how.rank_by)); }},
    {Format::html,
     [](const Report& report, const Presentation& how) { return render_ranking_html(Ranking(report, how.rank_by)); }},
}};

const Formats<Report> timeline_formats{{
    {Format::text,
     [](const Report& report, const Presentation& how) {
       return render_timeline_text(report, Lanes(*report.program), how.style);
     }},
    {Format::json,
     [](const Report& report, const Presentation&) { return render_timeline_json(report, Lanes(*report.program)); }},
    {Format::html,
     [](const Report& report, const Presentation&) { return render_timeline_html(report, Lanes(*report.program)); }},
    {Format::trace,
     [](const Report& report, const Presentation&) { return render_timeline_trace(Lanes(*report.program)); }},
}};

const Formats<Capture> launches_formats{{
    {Format::text,
     [](const Capture& capture, const Presentation& how) {
       const TimelineSummary summary = summary_of(capture);
       return summary.span > 0 ? render_launches_text(summary, command_for_longest(summary, capture), how.style) : "";
     }},
    {Format::json,
     [](const Capture& capture, const Presentation&) {
       const TimelineSummary summary = summary_of(capture);
       return render_launches_json(summary, command_for_longest(summary, capture));
     }},
    {Format::csv, [](const Capture& capture, const Presentation&) { return render_launches_csv(summary_of(capture)); }},
}};

const Formats<RunComparison> diff_formats{{
    {Format::text,
     [](const RunComparison& diff, const Presentation& how) { return render_diff_text(diff, how.style); }},
    {Format::json, [](const RunComparison& diff, const Presentation&) { return render_diff_json(diff); }},
    {Format::markdown, [](const RunComparison& diff, const Presentation&) { return render_diff_markdown(diff); }},
    {Format::html, [](const RunComparison& diff, const Presentation&) { return render_diff_html(diff); }},
}};

const Formats<Trial> trial_formats{{
    {Format::text, [](const Trial& trial, const Presentation& how) { return render_trial_text(trial, how.style); }},
    {Format::json, [](const Trial& trial, const Presentation&) { return render_trial_json(trial, false); }},
    {Format::digest, [](const Trial& trial, const Presentation&) { return render_trial_json(trial, true); }},
}};

const Formats<MergeGate> check_formats{{
    {Format::text, [](const MergeGate& gate, const Presentation& how) { return render_check_text(gate, how.style); }},
    {Format::json, [](const MergeGate& gate, const Presentation&) { return render_check_json(gate); }},
    {Format::sarif, [](const MergeGate& gate, const Presentation&) { return render_check_sarif(gate, version()); }},
    {Format::junit, [](const MergeGate& gate, const Presentation&) { return render_check_junit(gate); }},
    {Format::markdown, [](const MergeGate& gate, const Presentation&) { return render_check_markdown(gate); }},
    {Format::html, [](const MergeGate& gate, const Presentation&) { return render_check_html(gate); }},
}};

}  // namespace warpgauge
