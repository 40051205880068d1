#include "view/program/timeline.hpp"

#include <cmath>

#include "capture/json_fields.hpp"
#include "view/commands.hpp"
#include "view/html/html.hpp"
#include "view/html/page.hpp"
#include "view/html/pool.hpp"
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

// The page's subjects. Launches of one kernel from different lines of the program are different subjects.
class SubjectData {
 public:
  explicit SubjectData(const Lanes& lanes) : lanes_(lanes) {}

  std::size_t index_of(const Lanes::Lane& lane, const Lanes::Item& item) {
    const Lanes::Subject& subject = lanes_.subjects[item.subject];
    const Origin* origin = subject.job != nullptr ? Work{lane.trace, item.event}.origin() : nullptr;
    const auto [entry, fresh] = indices_.try_emplace({item.subject, origin}, json.size());
    if (!fresh) return entry->second;
    json.push_back(
        {{"kind", kind_name(subject.kind)},
         {"name", subject.name},
         {"shade", item.subject},
         {"details", pairs(details_of(subject, origin))},
         {"sampled", pairs(sampled_details_of(lanes_, subject))},
         {"command", subject.job != nullptr ? command_for(subject.job->first(), lanes_.program.capture) : ""}});
    return entry->second;
  }

  Json json = Json::array();

 private:
  static Json pairs(const Details& details) {
    Json list = Json::array();
    for (const auto& [label, text] : details) list.push_back(Json::array({label, text}));
    return list;
  }

  const Lanes& lanes_;
  std::map<std::pair<std::uint32_t, const Origin*>, std::size_t> indices_;
};

Json lane_data(const Lanes& lanes, const Lanes::Lane& lane, SubjectData& subjects) {
  Spans spans;
  spans.json["title"] = lane.title;
  const bool has_bytes =
      std::any_of(lane.items.begin(), lane.items.end(), [](const auto& item) { return item.event->bytes > 0; });
  for (const Lanes::Item& item : lane.items) {
    spans.add(lanes.since_start(item.start), lanes.since_start(item.event->end));
    if (item.unsampled != nullptr) spans.json["unsampled"][concat(&item - lane.items.data())] = item.unsampled;
    spans.json["subject"].push_back(subjects.index_of(lane, item));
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

Json places_data(const Lanes& lanes, std::vector<TimePlace>& places) {
  keep_longest(places, most_time_places);
  std::stable_sort(places.begin(), places.end(), [](const auto& a, const auto& b) { return a.start < b.start; });
  Spans spans;
  for (const TimePlace& place : places) spans.add(lanes.since_start(place.start), lanes.since_start(place.end));
  return std::move(spans.json);
}

// One entry for each process and GPU that has gaps.
Json gaps_data(const Lanes& lanes) {
  Json all = Json::array();
  const ProgramReport& program = lanes.program;
  for (const DeviceWork& device : program.devices) {
    std::vector<TimePlace> gaps;
    for (const auto& [name, use] : program.uses) {
      if (!use.is_gap && name != "set_up") continue;
      std::copy_if(use.places.begin(), use.places.end(), std::back_inserter(gaps), [&device](const TimePlace& gap) {
        return gap.work->trace == device.trace && gap.work->event->device == device.device;
      });
    }
    if (gaps.empty() || device.trace->disturbed) continue;
    Json& data = all.emplace_back(places_data(lanes, gaps));
    data["title"] = concat(lanes.process_title(*device.trace), "GPU ", device.device, " gaps");
    Pool activities;
    for (const TimePlace& gap : gaps) data["activity"].push_back(activities.add(host_activity_in(gap)));
    data["activities"] = std::move(activities.items);
  }
  return all;
}

Json findings_data(const Lanes& lanes) {
  Json findings = html_program_findings(lanes.program);
  for (std::size_t i = 0; i < findings.size(); ++i) {
    std::vector<TimePlace> places;
    for (const TimeUse* use : lanes.program.findings[i].about) append(places, use->places);
    findings[i]["places"] = places_data(lanes, places);
  }
  return findings;
}

}  // namespace

std::string render_timeline_html(const Report& report, const Lanes& lanes) {
  Json data = timeline_head_json(report, lanes);
  add_page_header(data, report);
  data.update({{"headlines", headlines_of(lanes)},
               {"findings", findings_data(lanes)},
               {"gaps", gaps_data(lanes)},
               {"losses", Json::array()},
               {"lanes", Json::array()},
               {"series", Json::array()}});
  SubjectData subjects(lanes);
  for (const Lanes::Lane& lane : lanes.lanes) data["lanes"].push_back(lane_data(lanes, lane, subjects));
  data["subjects"] = std::move(subjects.json);
  for (const Lanes::Loss& loss : lanes.losses) data["losses"].push_back(loss_data(lanes, loss));
  for (const Lanes::Track& track : lanes.tracks) {
    if (is_charted(track)) data["series"].push_back(track_data(lanes, track));
  }
  Json page = Json::object();
  page["timeline"] = std::move(data);
  return html_page("timeline", std::move(page));
}

}  // namespace warpgauge
