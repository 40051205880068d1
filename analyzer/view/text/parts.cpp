#include "view/text/parts.hpp"

#include <fmt/core.h>

#include "view/launch.hpp"
#include "view/program/program.hpp"
#include "view/wording.hpp"

namespace warpgauge {

void print_run(Terminal& terminal, const Report& report, const std::string& what) {
  const Strings devices = device_names(report);
  if (!what.empty())
    terminal.paragraph(0, concat(what, devices.empty() ? "" : " on ", join(devices, ", ")),
                       {"warpgauge: ", Tone::bold});
  for (const auto& note : report.notes) terminal.paragraph(0, note, {"note: ", Tone::accent});
}

void print_finding(Terminal& terminal, const Finding& finding) {
  const std::string gain = finding.estimated_speedup ? concat(" (", promise_text(finding), ')') : "";
  terminal.paragraph(2,
                     {concat(finding.rule->title, gain, " [", finding.rule->id, "]"),
                      finding.severity > Severity::info ? Tone::bold : Tone::plain},
                     {severity_name(finding.severity) + ": ", tone_of(finding.severity)});
  terminal.paragraph(4, finding.full_message());
  if (!finding.info_reason.empty() && (finding.claim == 0 || finding.is_acquitted())) return;
  if (const auto& place = finding.location) {
    std::vector<Terminal::Row> lines;
    if (!place->file.empty())
      lines.push_back({{line_name(place->file, place->line), Tone::accent}, std::string(trim(place->text))});
    for (const auto& peer : place->peers)
      lines.push_back({{line_name(peer.file, peer.line), Tone::accent}, std::string(trim(peer.text))});
    terminal.table(4, "lL", lines);
    terminal.table(4, "lL", {{{fmt::format("0x{:04x}", place->offset), Tone::dim}, {place->instruction, Tone::dim}}});
    if (!place->blame.empty()) terminal.paragraph(4, place->blame);
    if (place->file.empty() && !finding.in_library)
      terminal.paragraph(4, {"Compile with -lineinfo to see the source line.", Tone::dim});
  }
  if (!finding.advice.empty()) terminal.paragraph(4, finding.advice, {"Try: ", Tone::good});
}

void print_program_finding(Terminal& terminal, const ProgramFinding& finding) {
  terminal.paragraph(2,
                     {concat(finding.rule->title, " (", stake_text(finding), ") [", finding.rule->id, ']'), Tone::bold},
                     {severity_name(finding.severity) + ": ", tone_of(finding.severity)});
  terminal.paragraph(4, finding.message);
  if (!finding.advice.empty()) terminal.paragraph(4, finding.advice, {"Try: ", Tone::good});
}

}  // namespace warpgauge
