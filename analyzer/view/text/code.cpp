#include "view/text/code.hpp"

#include <fmt/core.h>

#include "analysis/metrics/units.hpp"
#include "view/text/parts.hpp"

namespace warpgauge {
namespace {

std::string dot_text(const std::string& text) {
  return replace_all(replace_all(printable(text), "\\", "\\\\"), "\"", "\\\"");
}

}  // namespace

void print_function(Terminal& terminal, const Catalog& catalog, const SourceProfile& source, const Strings& views) {
  const FunctionCode& function = *source.code->functions.front();
  const auto amount = [](const std::optional<std::uint32_t>& number, const char* unit) {
    return number ? format_quantity(*number, unit) : "n/a";
  };
  const auto fact = [&source](const std::string& name) {
    return source.facts.contains(name) ? std::optional(static_cast<std::uint32_t>(source.facts.at(name)))
                                       : std::nullopt;
  };
  terminal.heading(concat(KernelName(function.name).brief, "  ", function.arch));
  terminal.paragraph(2, {KernelName(function.name).demangled, Tone::dim});
  terminal.paragraph(
      2, concat(amount(function.registers, "register"), ", stack ", amount(function.stack_bytes, "byte"),
                ", spill stores ", amount(fact("source__static_spill_store_bytes"), "byte"), ", spill loads ",
                amount(fact("source__static_spill_load_bytes"), "byte"), ", static shared memory ",
                amount(function.shared_bytes, "byte"), ", ", counted(function.instructions.size(), "instruction")));
  Strings mix;
  for (const Family& family : catalog.families) {
    if (const auto count = fact("source__static_" + family.name); count > 0U)
      mix.push_back(concat(family.title, ' ', *count));
  }
  if (!mix.empty()) terminal.paragraph(2, join(mix, ", "), "mix: ");
  if (function.debug_build)
    terminal.paragraph(2, "Built with -G, which turns optimisation off. Use -lineinfo instead.",
                       {"warning: ", Tone::warning});
  print_listing(terminal, source, views);
}

std::string render_control_flow(const std::vector<FunctionCode>& functions) {
  std::string text = "digraph kernels {\n  node [shape=box, fontname=monospace];\n";
  for (std::size_t f = 0; f < functions.size(); ++f) {
    text +=
        fmt::format("  subgraph cluster_{} {{\n    label=\"{}\";\n", f, dot_text(KernelName(functions[f].name).brief));
    for (const auto& block : ControlFlow(functions[f]).blocks()) {
      text += fmt::format("    f{}_{} [label=\"", f, block.first);
      for (std::size_t i = block.first; i <= block.last; ++i) {
        const Instruction& instruction = functions[f].instructions[i];
        text += fmt::format("{:04x}  {}\\l", instruction.offset, dot_text(instruction.text));
      }
      text += "\"];\n";
      for (const std::size_t next : block.successors)
        text += fmt::format("    f{0}_{1} -> f{0}_{2};\n", f, block.first, next);
    }
    text += "  }\n";
  }
  return text + "}\n";
}

}  // namespace warpgauge
