#include "capture/upgrade.hpp"

#include <set>

#include "base/secrets.hpp"
#include "capture/json_fields.hpp"

extern "C" const char warpgauge_plan_of_version_1[];  // NOLINT(modernize-avoid-c-arrays)

namespace warpgauge {
namespace {

// Version 1 stores problems as plain text. Some of its captures also store them with codes, under `details_key`.
void add_problem_codes(Json& body, const char* details_key, const Strings& texts) {
  auto problems = body.value(details_key, Problems());
  for (const auto& text : problems.empty() ? texts : Strings()) {
    if (!text.empty()) problems.push_back({ProblemCode::unclassified, text, ""});
  }
  body["problems"] = problems;
}

void add_note_codes(Json& body) {
  Notes notes;
  for (const auto& text : body.value("notes", Strings())) {
    const bool is_shared = text.starts_with("Other processes were using this GPU;");
    notes.push_back({is_shared ? NoteCode::shared_gpu : NoteCode::other, text});
  }
  body["notes"] = notes;
}

// Version 1 stores only a copy's name, so derive the direction from that name.
void add_copy_directions(Trace& trace) {
  const std::map<std::string_view, CopyDirection> directions{{"copy host to device", CopyDirection::to_device},
                                                             {"copy device to host", CopyDirection::to_host},
                                                             {"copy host to host", CopyDirection::within_host},
                                                             {"copy device to device", CopyDirection::within_device},
                                                             {"copy between devices", CopyDirection::between_devices}};
  for (Event& event : trace.events) {
    if (event.kind != EventKind::copy) continue;
    if (const auto found = directions.find(trace.names[event.subject]); found != directions.end())
      event.direction = found->second;
  }
}

// Version 1 does not store the planned counters. Most runs collected all that they planned, so use the collected ones.
// A triage collected fewer, but always had the same plan: plan_of_version_1.txt.
void add_counter_plans(Capture& capture) {
  std::vector<std::set<const Strings*>> collected(capture.devices.size());
  for (const Launch& launch : capture.launches) collected[launch.device].insert(launch.counters.names.get());
  for (std::size_t i = 0; i < collected.size(); ++i) {
    std::set<std::string> plan;
    if (!capture.traces.empty() && !collected[i].empty()) {
      for (auto& counter : lines_of(warpgauge_plan_of_version_1)) plan.insert(std::move(counter));
      for (const auto& counter : capture.devices[i].absent_counters) plan.erase(counter);
    }
    for (const Strings* names : collected[i]) plan.insert(names->begin(), names->end());
    capture.devices[i].planned_counters.assign(plan.begin(), plan.end());
  }
}

}  // namespace

void CaptureUpgrade::record(std::string_view kind, Json& body) {
  if (version_ >= 2) return;
  if (kind == "run") {
    add_problem_codes(body, "problem_details", body.value("problems", Strings()));
    add_note_codes(body);
    body["command"] = mask_secrets(body.value("command", Strings()));
    // A capture that does not say whether it was filtered is checked as if it were complete, but must not cause
    // baseline entries to be dropped.
    body["has_every_kernel"] = !body.value("filtered", true);
    states_ranges_ = body.contains("has_ranges");
  } else if (kind == "launch") {
    add_problem_codes(body, "problems", {body.value("problem", "")});
    add_note_codes(body);
  } else if (kind == "events") {
    body["direction"] = std::vector<int>(body.at("start").size());
  }
}

void CaptureUpgrade::finish(Capture& capture) const {
  if (version_ >= 2) return;
  for (const Launch& launch : capture.launches)
    capture.has_ranges = capture.has_ranges || (!states_ranges_ && !launch.nvtx_ranges.empty());
  for (Trace& trace : capture.traces) add_copy_directions(trace);
  add_counter_plans(capture);
}

}  // namespace warpgauge
