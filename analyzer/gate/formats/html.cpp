#include "capture/json_fields.hpp"
#include "gate/formats/formats.hpp"
#include "gate/formats/parts.hpp"
#include "view/html/page.hpp"

namespace warpgauge {

std::string render_check_html(const MergeGate& gate) {
  Json check = gate_json(gate);
  check["kernels"] = Json::array();
  for (const KernelGate& kernel : gate.kernels) check["kernels"].push_back(gate_kernel_json(kernel));
  return html_page("report", {{"report", html_report_data(gate.report)}, {"check", std::move(check)}});
}

}  // namespace warpgauge
