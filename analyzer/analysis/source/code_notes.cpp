#include "analysis/source/code_notes.hpp"

#include "analysis/source/register_pressure.hpp"

namespace warpgauge {
namespace {

// "loads (90 instructions, first wait at gemm.cu:31, at most 12 registers live of 24 asked for)"
std::string role_text(const Listing& code, std::size_t first_row, const WarpRole& role) {
  std::size_t live = 0;
  for (const std::size_t at : role.instructions)
    live = std::max(live, code.register_pressure()->by_row[first_row + at]);
  const auto wait = std::find_if(role.instructions.begin(), role.instructions.end(),
                                 [&](std::size_t at) { return waits_on_mbarrier(code.rows[first_row + at].decoded); });
  return concat(role.name(), " (", counted(role.instructions.size(), "instruction"), ", first wait at ",
                code.call_text(first_row + *wait), ", at most ", live, " registers live",
                role.registers ? concat(" of ", *role.registers, " asked for") : "", ')');
}

std::string serialisation_text(const Listing& code, std::size_t first_row, const Pipeline& pipeline) {
  const std::string text =
      "The kernel waits for each wgmma before it starts the next, so the tensor cores pause between them.";
  if (!pipeline.first_call) return text + " If the source does not ask for that, ptxas gives its reason as C7510.";
  return concat(
      text, " A call makes the compiler do that, even one that never runs, as for assert or printf. The first is at ",
      code.place_text(first_row + *pipeline.first_call), '.');
}

}  // namespace

Strings code_notes(const Listing& code) {
  if (!code.has_text) return {};
  Strings notes{code.register_pressure()->peak_text};
  for (const auto& [first_row, pipeline] : code.pipelines()) {
    Strings roles;
    for (const WarpRole& role : pipeline.roles) roles.push_back(role_text(code, first_row, role));
    if (!roles.empty()) notes.push_back(concat("Its warps have ", roles.size(), " roles: ", join(roles, "; "), '.'));
    if (pipeline.serialises_wgmma) notes.push_back(serialisation_text(code, first_row, pipeline));
  }
  return notes;
}

}  // namespace warpgauge
