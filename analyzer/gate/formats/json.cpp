#include <nlohmann/json.hpp>

#include "gate/formats/formats.hpp"
#include "gate/formats/parts.hpp"
#include "view/json/parts.hpp"
#include "view/wording.hpp"

namespace warpgauge {
namespace {

using Json = nlohmann::json;
using State = GateItem::State;

Json items_json(const std::vector<GateItem>& items) {
  Json all = Json::array();
  for (const GateItem& item : items) {
    Json& json = all.emplace_back(Json{{"rule", item.rule},
                                       {"state", gate_state_names[static_cast<std::size_t>(item.state)]},
                                       {"severity", severity_name(item.severity)},
                                       {"message", item.message},
                                       {"advice", item.advice}});
    if (!item.file.empty()) json["location"] = {{"file", item.file}, {"line", item.line}};
    if (item.state == State::waived) json["waiver_reason"] = item.waiver_reason;
    if (!item.waiver.empty()) json["waiver"] = item.waiver;
    if (!item.accept.empty()) json["accept"] = item.accept;
    if (item.estimated_speedup) json["estimated_speedup"] = *item.estimated_speedup;
  }
  return all;
}

}  // namespace

Json gate_json(const MergeGate& gate) {
  return {{"outcome", gate.outcome()},
          {"exit_code", static_cast<int>(gate.exit_code)},
          {"summary", gate.summary()},
          {"items", items_json(gate.general)},
          {"vanished", gate.vanished},
          {"unused_waivers", gate.unused_waivers},
          {"notes", gate.notes},
          {"warnings", gate.warnings},
          {"unmatched_budgets", gate.unmatched_budgets}};
}

Json gate_kernel_json(const KernelGate& kernel) {
  Json ids = Json::array();
  for (const LaunchReport* launch : kernel.launches) ids.push_back(launch->id);
  const KernelName& name = *kernel.launches.front()->name;
  return {
      {"identity", kernel.identity}, {"kernel", name.function},
      {"name", name.brief},          {"gate", gate_status_names[static_cast<std::size_t>(kernel.status)]},
      {"added", kernel.added},       {"paired_with", kernel.paired_with.empty() ? Json() : Json(kernel.paired_with)},
      {"launch_ids", ids},           {"items", items_json(kernel.items)}};
}

std::string render_check_json(const MergeGate& gate) {
  Json json = run_json(gate.report);
  json["gate"] = gate_json(gate);
  json["kernels"] = Json::array();
  std::map<const LaunchReport*, std::string> status_of;
  for (const KernelGate& kernel : gate.kernels) {
    const Json& entry = json["kernels"].emplace_back(gate_kernel_json(kernel));
    for (const LaunchReport* launch : kernel.launches) status_of[launch] = entry["gate"].get<std::string>();
  }
  return json_text_with_list(json, "launches", gate.report.launches.size(), [&](std::size_t i) {
    Json launch = launch_json(gate.report, gate.report.launches[i]);
    launch["gate"] = status_of[&gate.report.launches[i]];
    return launch;
  });
}

}  // namespace warpgauge
