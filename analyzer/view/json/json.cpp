#include "view/json/json.hpp"

#include <bit>
#include <cmath>

#include "analysis/kernel/identity.hpp"
#include "analysis/source/role_profile.hpp"
#include "capture/json_fields.hpp"
#include "view/activity.hpp"
#include "view/json/parts.hpp"
#include "view/launch.hpp"
#include "view/wording.hpp"

namespace warpgauge {
namespace {

constexpr std::size_t most_hot_spots = 10;

Json device_json(const DeviceInfo& device) {
  return {{"name", device.name},
          {"chip", device.chip},
          {"ordinal", device.ordinal},
          {"uuid", device.uuid},
          {"compute_capability", device.compute_capability},
          {"driver", device.driver},
          {"cupti", {{"version", device.cupti_version}, {"path", device.cupti_path}}}};
}

Json location_json(const Location& place) {
  Json peers = Json::array();
  for (const auto& peer : place.peers)
    peers.push_back({{"file", peer.file}, {"line", peer.line}, {"text", text_or_null(peer.text)}});
  return {{"file", text_or_null(place.file)},
          {"line", place.line > 0 ? Json(place.line) : Json()},
          {"text", text_or_null(place.text)},
          {"function", place.function},
          {"offset", place.offset},
          {"instruction", text_or_null(place.instruction)},
          {"blame", text_or_null(place.blame)},
          {"peers", std::move(peers)}};
}

Json time_account_json(const LaunchReport& launch) {
  Json parts = Json::array();
  for (const TimePart& part : launch.time_account) {
    parts.push_back({{"cause", part.cause}, {"ns", number_json(part.ns)}});
    parts.back()["basis"] = basis_name(part.basis);
    if (part.is_upper_bound) parts.back()["at_most"] = true;
    if (part.overlap > 0) parts.back()["overlap_ns"] = number_json(part.overlap);
    if (part.rule != nullptr) parts.back()["rule"] = part.rule->id;
    if (part.location) parts.back()["location"] = location_json(*part.location);
  }
  return parts;
}

void add_experiments(Json& json, const LaunchReport& launch) {
  Json& timed = json["experiments"] = Json::array();
  Json& not_made = json["experiments_not_made"] = Json::array();
  for (const ExperimentResult& result : launch.experiments) {
    Json entry{{"change", result.raw->change}, {"title", result.title()}, {"one_line", result.raw->is_one_line}};
    if (result.location) entry["location"] = location_json(*result.location);
    if (result.duration) {
      entry.update({{"duration_ns", number_json(*result.duration)},
                    {"speedup", result.speedup()},
                    {"at_most", result.is_upper_bound()}});
    } else {
      entry["reason"] = result.raw->problem;
    }
    (result.duration ? timed : not_made).push_back(std::move(entry));
  }
}

Json activity_json(const SourceProfile& source, const Activity& activity) {
  return {{"share", source.has_samples ? Json(source.heat(activity)) : Json()},
          {"main_stall", text_or_null(activity.main_stall())},
          {"executed", source.has_counts ? number_json(activity.executed) : Json()},
          {"excess_sectors", source.has_counts ? number_json(activity.excess_sectors) : Json()},
          {"excess_wavefronts", source.has_counts ? number_json(activity.excess_wavefronts) : Json()}};
}

Json phases_json(const std::optional<std::array<double, 3>>& shares) {
  if (!shares) return nullptr;
  const auto [prologue, main_loop, epilogue] = *shares;
  return {{"prologue", prologue}, {"main_loop", main_loop}, {"epilogue", epilogue}};
}

Json role_json(const SourceProfile& source, const RoleProfile& role) {
  Json json{{"name", role.name},
            {"warps", optional_json(role.warps)},
            {"registers", optional_json(role.registers)},
            {"lines", Json::array()},
            {"samples", source.has_samples ? number_json(role.samples) : Json()},
            {"waits", Json::array()},
            {"phases", phases_json(role.phases)}};
  for (const std::size_t line : role.lines)
    json["lines"].push_back({{"file", source.code->lines[line].file}, {"line", source.code->lines[line].line}});
  for (const RoleProfile::Waiting& wait : role.waits) {
    json["waits"].push_back({{"for", wait_id(wait.kind)},
                             {"share", wait.share},
                             {"location", location_json(source.code->location_of(wait.row))}});
  }
  return json;
}

void add_roles(Json& json, const Report& report, const LaunchReport& launch) {
  const auto roles = launch.source ? role_profiles(*launch.source, *launch.launch) : std::vector<RoleProfile>();
  json["roles"] = Json::array();
  for (const RoleProfile& role : roles) json["roles"].push_back(role_json(*launch.source, role));
  json["tensor_idle"] = phases_json(tensor_idle_by_phase(roles, launch.metrics->value(report.role("tensor_busy"))));
}

Json access_json(const SourceProfile& source, const AccessProfile::Access& access) {
  const AccessRecord& record = *access.record;
  const std::string unit = record.space == Space::shared ? "wavefronts" : "sectors";
  const bool is_sampled = access.pattern.example != nullptr;
  return {{"location", location_json(source.code->location_of(access.row))},
          {"space", record.space},
          {"reads", record.reads},
          {"writes", record.writes},
          {"argument", access.argument ? Json(*access.argument) : Json()},
          {"width", record.width},
          {"pattern", is_sampled ? Json(access_pattern_names[static_cast<std::size_t>(access.pattern.kind)]) : Json()},
          {"lane_stride", access.pattern.stride ? Json(*access.pattern.stride) : Json()},
          {"alignment",
           is_sampled ? Json(std::uint64_t{1} << std::countr_zero(access.pattern.example->base | 128U)) : Json()},
          {"requests", record.requests},
          {"lanes", record.lanes},
          {unit, access.ideal + access.excess},
          {"ideal_" + unit, access.ideal},
          {"probed_" + unit, record.ideal + record.excess}};
}

void add_accesses(Json& json, const SourceProfile* source) {
  json["accesses"] = json["arrays"] = Json::array();
  if (source == nullptr || !source->accesses) return;
  for (const AccessProfile::Access& access : source->accesses->accesses)
    json["accesses"].push_back(access_json(*source, access));
  for (const AccessProfile::Array& array : source->accesses->arrays) {
    json["arrays"].push_back({{"argument", array.argument},
                              {"name", text_or_null(source->accesses->name_of(array.argument))},
                              {"tensor", text_or_null(source->accesses->tensor_of(array.argument))},
                              {"loaded_bytes", number_json(array.loaded)},
                              {"stored_bytes", number_json(array.stored)},
                              {"distinct_read", number_json(array.read)},
                              {"distinct_written", number_json(array.written)}});
  }
}

void add_source(Json& json, const SourceProfile* source) {
  json["samples_without_line"] =
      source != nullptr && source->has_samples ? number_json(source->samples_without_line) : Json();
  json["samples"] = source != nullptr && source->has_samples ? number_json(source->total.samples) : Json();
  Json& lines = json["hot_lines"] = Json::array();
  Json& instructions = json["hot_instructions"] = Json::array();
  if (source == nullptr || !source->has_samples) return;
  for (const std::size_t index : source->hot_lines(most_hot_spots)) {
    const Listing::Line& line = source->code->lines[index];
    lines.push_back(activity_json(*source, source->at_line(index)));
    lines.back().update({{"file", line.file}, {"line", line.line}, {"text", line.text}});
  }
  for (const std::size_t row : source->hot_rows(most_hot_spots)) {
    const Activity& activity = source->at_row(row);
    const Location place = source->code->location_of(row);
    const auto cause = source->blame(row, activity.main_stall());
    instructions.push_back(activity_json(*source, activity));
    instructions.back().update({{"offset", place.offset},
                                {"text", text_or_null(place.instruction)},
                                {"file", text_or_null(place.file)},
                                {"line", place.line > 0 ? Json(place.line) : Json()},
                                {"blame", cause ? Json(cause->text) : Json()}});
  }
}

void add_metrics(Json& json, const Report& report, const LaunchReport& launch) {
  Json& metrics = json["metrics"] = Json::object();
  Json& missing = json["missing"] = Json::object();
  const Values& counters = launch.launch->counters;
  for (std::size_t i = 0; i < counters.numbers.size(); ++i)
    metrics[(*counters.names)[i]] = number_json(counters.numbers[i]);
  for (const MetricId id : report.listed) {
    const Value& value = launch.metrics->value(id);
    metrics[report.catalog.metrics[id].name] = value_json(value);
    if (!value.present()) missing[report.catalog.metrics[id].name] = value.reason;
  }
  for (const auto& name : report.capture.requested_metrics) {
    const auto alias = report.catalog.aliases.find(name);
    if (alias != report.catalog.aliases.end() && alias->second.metric)
      metrics[name] = value_json(launch.metrics->value(*alias->second.metric));
  }
}

}  // namespace

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

// Only ASCII is written, so that no control character of a name reaches a terminal.
std::string json_text(const Json& json, int indent) {
  return json.dump(indent, ' ', true, Json::error_handler_t::replace) + "\n";
}

std::string json_text_with_list(const Json& head, const std::string& key, std::size_t count,
                                const std::function<Json(std::size_t)>& item) {
  std::string text = json_text(head);
  text.resize(text.rfind("\n}"));
  text += concat(",\n \"", key, "\": [\n");
  for (std::size_t i = 0; i < count; ++i) text += concat(i > 0 ? " ," : "  ", json_text(item(i), -1));
  text += " ]\n}\n";
  return text;
}

Json finding_json(const Finding& finding, const LaunchReport& launch, const Catalog& catalog) {
  Json json{{"rule", finding.rule->id},
            {"title", finding.rule->title},
            {"severity", severity_name(finding.severity)},
            {"message", finding.full_message()},
            {"advice", finding.advice},
            {"evidence", Json::object()}};
  for (const MetricId id : finding.rule->when.slots())
    json["evidence"][catalog.metrics[id].name] = value_json(launch.for_rules().value(id));
  if (finding.estimated_speedup) json["estimated_speedup"] = *finding.estimated_speedup;
  json["basis"] = basis_name(finding.basis);
  if (finding.is_upper_bound()) json["at_most"] = true;
  if (finding.experiment != nullptr) json["experiment"] = finding.experiment->raw->change;
  if (finding.location) json["location"] = location_json(*finding.location);
  return json;
}

Json program_findings_json(const ProgramReport& program) {
  Json findings = Json::array();
  for (const ProgramFinding& finding : program.findings) {
    findings.push_back({{"rule", finding.rule->id},
                        {"title", finding.rule->title},
                        {"severity", severity_name(finding.severity)},
                        {"message", finding.message},
                        {"advice", finding.advice},
                        {"at_stake_ns", number_json(std::round(finding.at_stake))}});
  }
  return findings;
}

Json launch_summary_json(const Report& report, const LaunchReport& launch) {
  const Launch& raw = *launch.launch;
  Json json{{"id", launch.id},
            {"status", raw.status},
            {"problem", text_or_null(raw.problem())},
            {"nvtx_ranges", raw.nvtx_ranges},
            {"verdict", launch.verdict},
            {"summary", launch.summary},
            {"floor_notes", launch.floor_notes},
            {"notes", notes_of(report, launch)},
            {"findings", Json::array()}};
  for (const Finding& finding : launch.findings)
    json["findings"].push_back(finding_json(finding, launch, report.catalog));
  return json;
}

Json launch_json(const Report& report, const LaunchReport& launch) {
  const Launch& raw = *launch.launch;
  Json json = launch_summary_json(report, launch);
  json.update({{"kernel", launch.name->function},
               {"name", launch.name->brief},
               {"demangled", launch.name->demangled},
               {"mangled", launch.name->mangled},
               {"grid", raw.grid},
               {"block", raw.block},
               {"dynamic_shared", raw.dynamic_shared},
               {"problem_details", raw.problems},
               {"passes", raw.passes},
               {"repeats", raw.repeats},
               {"unlike_repeats", raw.unlike_repeats},
               {"argument_set", launch.argument_set + 1},
               {"settings", text_or_null(raw.settings)},
               {"library", text_or_null(raw.library.value_or(""))},
               {"replay_mode", raw.replay_mode},
               {"cache_control", raw.cache_control},
               {"graph_node", raw.graph_node},
               {"device", raw.device},
               {"context", raw.context},
               {"stream", raw.stream},
               {"process", raw.process},
               {"process_name", raw.process_name},
               {"host", raw.host},
               {"rank", text_or_null(raw.rank)},
               {"time_account", time_account_json(launch)},
               {"undecided", Json::object()},
               {"lacks", Json::object()}});
  if (!raw.problems.empty()) json["notes"].push_back(raw.problem());
  json["timing"] = {{"repeats_ns", raw.timings},
                    {"spread", value_json(launch.metrics->value(report.role("spread")))},
                    {"clock_hz", value_json(launch.metrics->value(report.role("clock")))}};
  for (const auto& [rule, reason, lacks] : launch.undecided) {
    json["undecided"][rule->id] = reason;
    json["lacks"][rule->id] = lacks;
  }
  add_metrics(json, report, launch);
  add_roles(json, report, launch);
  add_source(json, launch.source.get());
  add_accesses(json, launch.source.get());
  json["without_counters"] = raw.without_counters;
  add_experiments(json, launch);
  return json;
}

Json run_json(const Report& report) {
  const Capture& capture = report.capture;
  Json json{{"schema", 1},
            {"device", capture.devices.empty() ? Json() : device_json(capture.devices.front())},
            {"devices", Json::array()},
            {"command", capture.command},
            {"problems", texts_of(report.problems)},
            {"problem_details", report.problems},
            {"notes", report.notes},
            {"program_failure", text_or_null(capture.program_failure)}};
  for (const DeviceInfo& device : capture.devices) json["devices"].push_back(device_json(device));
  return json;
}

std::string render_json(const Report& report) { return report_json_text(report, Json::object()); }

std::string report_json_text(const Report& report, Json json) {
  json.update(run_json(report));
  json["kernels"] = Json::array();
  for (const KernelSummary& kernel : report.kernels()) {
    json["kernels"].push_back({{"identity", kernel_identity(*kernel.launches.front())},
                               {"launches", kernel.launches.size()},
                               {"ranks", kernel.ranks},
                               {"min_ns", optional_json(kernel.shortest)},
                               {"median_ns", optional_json(kernel.typical)},
                               {"max_ns", optional_json(kernel.longest)}});
  }
  return json_text_with_list(json, "launches", report.launches.size(),
                             [&](std::size_t i) { return launch_json(report, report.launches[i]); });
}

}  // namespace warpgauge
