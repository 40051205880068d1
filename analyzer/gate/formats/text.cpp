#include "gate/formats/formats.hpp"

namespace warpgauge {
namespace {

void print_item(Terminal& terminal, const std::string& kernel, const GateItem& item) {
  if (item.state >= GateItem::State::known && (item.state != GateItem::State::minor || item.severity == Severity::info))
    return;
  // The line is not wrapped: editors and CI parse it.
  terminal.line({{item.file.empty() ? "warpgauge: " : concat(item.file, ':', item.line, ": "), Tone::bold},
                 {severity_names[static_cast<std::size_t>(item.severity)] + ": ", tone_of(item.severity)},
                 concat(kernel, kernel.empty() ? "" : ": ", item.message, " [", item.rule, "]")});
  if (item.state == GateItem::State::unmeasured && !item.advice.empty()) terminal.paragraph(2, item.advice);
  for (const auto& way : ways_to_pass(item)) terminal.line({"  ", {way, Tone::dim}});
}

}  // namespace

Strings ways_to_pass(const GateItem& item) {
  Strings lines;
  if (!item.waiver.empty()) lines.push_back("To waive it, add under 'waivers:' in warpgauge.yaml: " + item.waiver);
  if (!item.accept.empty()) lines.push_back("To accept it into the baseline: " + item.accept);
  return lines;
}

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
