#include "gate/formats/formats.hpp"
#include "gate/formats/parts.hpp"
#include "view/text/markdown_parts.hpp"
#include "view/wording.hpp"

namespace warpgauge {

std::string render_check_markdown(const MergeGate& gate) {
  using namespace markdown;
  std::vector<Strings> failing;
  std::vector<Strings> not_failing;
  Strings added;
  Strings waivers;
  Strings commands;
  const auto add = [&](const std::string& kernel, const GateItem& item) {
    if (item.state == GateItem::State::minor && item.severity == Severity::info) return;
    if (!item.waiver.empty()) add_once(waivers, item.waiver);
    if (!item.accept.empty()) add_once(commands, item.accept);
    (blocks_passing(item) ? failing : not_failing)
        .push_back(
            {gate_state_names[static_cast<std::size_t>(item.state)], kernel, item.rule,
             place_text(item.file, item.line),
             concat(item.message, ' ', item.state == GateItem::State::waived ? item.waiver_reason : item.advice)});
  };
  for (const GateItem& item : gate.general) add("", item);
  for (const KernelGate& kernel : gate.kernels) {
    for (const GateItem& item : kernel.items) add(kernel.label(), item);
    if (kernel.added) added.push_back(kernel.identity);
  }
  const Strings header{"State", "Kernel", "Rule", "Line", "Finding"};
  return concat("### warpgauge check: ", gate.outcome(), "\n\n", gate.summary(), '\n',
                bullets(gate.warnings, "**Warning:** "), table(header, failing),
                code_block("To waive one, add its line under `waivers:` in `warpgauge.yaml`:", waivers),
                code_block("To accept a kernel as it is into the baseline:", commands),
                not_failing.empty() ? ""
                                    : concat("\n<details><summary>Findings that do not fail the check</summary>\n",
                                             table(header, not_failing), "\n</details>\n"),
                bullets(added, "Added: "), bullets(gate.vanished, "Vanished: "), bullets(gate.unused_waivers),
                bullets(gate.notes));
}

}  // namespace warpgauge
