#include "view/program/timeline.hpp"

#include <cmath>

#include "capture/json_fields.hpp"
#include "view/commands.hpp"
#include "view/html/html.hpp"
#include "view/html/page.hpp"
#include "view/json/parts.hpp"

namespace warpgauge {
namespace {

// Spans of time, packed for the page: each start is the time since the one before, which takes fewer digits.
class Spans {
 public:
  void add(std::uint64_t start, std::uint64_t end) {
    json["start"].push_back(start - std::exchange(last_, start));
    json["duration"].push_back(end - start);
  }
  Json json{{"start", Json::array()}, {"duration", Json::array()}};

 private:
  std::uint64_t last_ = 0;
};

Json lane_data(const Lanes& lanes, const Lanes::Lane& lane) {
  Spans spans;
  spans.json["title"] = lane.title;
  const bool has_bytes =
      std::any_of(lane.items.begin(), lane.items.end(), [](const auto& item) { return item.event->bytes > 0; });
  for (const Lanes::Item& item : lane.items) {
    spans.add(lanes.since_start(item.start), lanes.since_start(item.event->end));
    spans.json["subject"].push_back(item.subject);
    if (has_bytes) spans.json["bytes"].push_back(item.event->bytes);
  }
  return std::move(spans.json);
}

Json track_data(const Lanes& lanes, const Lanes::Track& track) {
  constexpr float steps = 1000;
  Spans spans;
  spans.json.update(
      {{"name", track.name}, {"title", track.title}, {"doc", track.metric->doc}, {"permille", Json::array()}});
  for (std::size_t i = 0; i < lanes.losses.size(); ++i) {
    if (lanes.losses[i].series == track.series) spans.json["loss"] = i;
  }
  const Samples& samples = *track.series->samples;
  for (std::size_t i = track.first; i < track.end; ++i) {
    spans.add(lanes.since_start(samples.starts[i]), lanes.since_start(samples.ends[i]));
    spans.json["permille"].push_back(std::lround((*track.values)[i] * steps));
  }
  return std::move(spans.json);
}

Json loss_data(const Lanes& lanes, const Lanes::Loss& loss) {
  Spans spans;
  spans.json["title"] = loss.title;
  for (const auto& [start, end] : loss.spans) spans.add(lanes.since_start(start), lanes.since_start(end));
  return std::move(spans.json);
}

}  // namespace

std::string render_timeline_html(const Report& report, const Lanes& lanes) {
  const ProgramReport& program = lanes.program;
  Json data = timeline_head_json(report, lanes);
  add_page_header(data, report);
  data.update({{"headlines", headlines_of(lanes)},
               {"findings", html_program_findings(program)},
               {"losses", Json::array()},
               {"subjects", Json::array()},
               {"lanes", Json::array()},
               {"series", Json::array()}});
  for (const Lanes::Subject& subject : lanes.subjects) {
    Json details = Json::array();
    for (const auto& [label, text] : details_of(lanes, subject)) details.push_back(Json::array({label, text}));
    data["subjects"].push_back(
        {{"kind", kind_name(subject.kind)},
         {"name", subject.name},
         {"details", std::move(details)},
         {"command", subject.job != nullptr ? command_for(subject.job->first(), program.capture) : ""}});
  }
  for (const Lanes::Lane& lane : lanes.lanes) data["lanes"].push_back(lane_data(lanes, lane));
  for (const Lanes::Loss& loss : lanes.losses) data["losses"].push_back(loss_data(lanes, loss));
  for (const Lanes::Track& track : lanes.tracks) {
    if (is_charted(track)) data["series"].push_back(track_data(lanes, track));
  }
  Json page = Json::object();
  page["timeline"] = std::move(data);
  return html_page("timeline", std::move(page));
}

}  // namespace warpgauge
