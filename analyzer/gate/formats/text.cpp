#include "gate/formats/formats.hpp"
#include "gate/formats/parts.hpp"
#include "view/wording.hpp"

namespace warpgauge {
namespace {

void print_item(Terminal& terminal, const std::string& kernel, const GateItem& item) {
  if (!needs_attention(item)) return;
  // The line is not wrapped: editors and CI parse it.
  terminal.line({{item.file.empty() ? "warpgauge: " : concat(item.file, ':', item.line, ": "), Tone::bold},
                 {severity_name(item.severity) + ": ", tone_of(item.severity)},
                 concat(kernel, kernel.empty() ? "" : ": ", item.message, " [", item.rule, "]")});
  if (item.state == GateItem::State::unmeasured && !item.advice.empty()) terminal.paragraph(2, item.advice);
  for (const auto& way : ways_to_pass(item)) terminal.line({"  ", {way, Tone::dim}});
}

}  // namespace

std::string render_check_text(const MergeGate& gate, Style style) {
  Terminal terminal(style);
  for (const KernelGate& kernel : gate.kernels) {
    for (const GateItem& item : kernel.items) print_item(terminal, kernel.label(), item);
  }
  for (const GateItem& item : gate.general) print_item(terminal, "", item);
  for (const auto& waiver : gate.unused_waivers) terminal.line({{"unused waiver: ", Tone::accent}, waiver});
  for (const KernelGate& kernel : gate.kernels) {
    if (kernel.added) terminal.paragraph(0, kernel.identity, {"added: ", Tone::accent});
  }
  for (const auto& identity : gate.vanished) terminal.paragraph(0, identity, {"vanished: ", Tone::accent});
  for (const auto& note : gate.notes) terminal.paragraph(0, note, {"note: ", Tone::accent});
  for (const auto& warning : gate.warnings) terminal.paragraph(0, warning, {"warning: ", Tone::warning});
  terminal.line({{concat("check ", gate.outcome(), ". "), gate.exit_code == ExitCode::done ? Tone::good : Tone::error},
                 gate.summary()});
  return terminal.take();
}

}  // namespace warpgauge
