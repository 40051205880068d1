#include "view/html/html.hpp"

#include "capture/json_fields.hpp"
#include "gate/formats/formats.hpp"

namespace warpgauge {
namespace {

Json gate_items_data(const std::vector<GateItem>& items) {
  Json all = Json::array();
  for (const GateItem& item : items) {
    all.push_back({{"rule", item.rule},
                   {"state", gate_state_names[static_cast<std::size_t>(item.state)]},
                   {"message", item.message},
                   {"advice", item.advice},
                   {"waiver_reason", item.waiver_reason},
                   {"waiver", item.waiver},
                   {"accept", item.accept},
                   {"place", item.file.empty() ? "" : concat(item.file, ':', item.line)}});
  }
  return all;
}

}  // namespace

std::string render_check_html(const MergeGate& gate) {
  Json check{{"outcome", gate.outcome()},
             {"summary", gate.summary()},
             {"general", gate_items_data(gate.general)},
             {"vanished", gate.vanished},
             {"unused_waivers", gate.unused_waivers},
             {"notes", gate.notes},
             {"warnings", gate.warnings},
             {"kernels", Json::array()}};
  for (const KernelGate& kernel : gate.kernels) {
    std::vector<std::size_t> ids;
    for (const LaunchReport* launch : kernel.launches) ids.push_back(launch->id);
    check["kernels"].push_back({{"launch", kernel.launches.front()->id},
                                {"launches", ids},
                                {"status", gate_status_names[static_cast<std::size_t>(kernel.status)]},
                                {"added", kernel.added},
                                {"items", gate_items_data(kernel.items)}});
  }
  return html_page({{"report", html_report_data(gate.report)}, {"check", std::move(check)}});
}

}  // namespace warpgauge
