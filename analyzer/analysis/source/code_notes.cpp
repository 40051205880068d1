#include "analysis/source/code_notes.hpp"

#include "analysis/source/register_pressure.hpp"
#include "sass/pipeline.hpp"

namespace warpgauge {
namespace {

// "loads (90 instructions, first wait at gemm.cu:31, at most 12 registers live of 24 asked for)"
std::string role_text(const Listing& code, std::size_t first_row, const WarpRole& role) {
  Strings work;
  if (role.loads) work.emplace_back("loads");
  if (role.multiplies) work.emplace_back("MMA");
  if (role.stores) work.emplace_back("epilogue");
  std::size_t live = 0;
  for (const std::size_t at : role.instructions)
    live = std::max(live, code.register_pressure()->by_row[first_row + at]);
  const auto wait = std::find_if(role.instructions.begin(), role.instructions.end(),
                                 [&](std::size_t at) { return waits_on_mbarrier(code.rows[first_row + at].decoded); });
  return concat(work.empty() ? "other work" : join(work, " and "), " (",
                counted(role.instructions.size(), "instruction"), ", first wait at ",
                code.place_text(first_row + *wait), ", at most ", live, " registers live",
                role.registers ? concat(" of ", *role.registers, " asked for") : "", ')');
}

std::string serialisation_text(const Listing& code, const Listing::Analysed& function) {
  const auto call =
      std::find_if(function.code.begin(), function.code.end(), [](const Decoded& i) { return i.is("CALL"); });
  std::string text =
      "The kernel waits for each wgmma before it starts the next, so the tensor cores pause between them.";
  if (call == function.code.end())
    return text + " If the source does not ask for that, ptxas gives its reason as C7510.";
  const std::size_t row = function.first_row + static_cast<std::size_t>(call - function.code.begin());
  return concat(
      text, " A call makes the compiler do that, even one that never runs, as for assert or printf. The first is at ",
      code.place_text(row), '.');
}

}  // namespace

Strings code_notes(const Listing& code) {
  if (!code.has_text) return {};
  Strings notes{code.register_pressure()->peak_text};
  for (const FunctionCode* function : code.functions) {
    const std::span<const Decoded> decoded = code.decoded(*function);
    const auto is_asynchronous = [](const Decoded& i) { return waits_on_mbarrier(i) || i.opcode.ends_with("GMMA"); };
    if (std::none_of(decoded.begin(), decoded.end(), is_asynchronous)) continue;
    const Listing::Analysed analysed = code.analysed(*function);
    Strings roles;
    for (const WarpRole& role : warp_roles(*function, decoded, analysed.purposes))
      roles.push_back(role_text(code, analysed.first_row, role));
    if (!roles.empty()) notes.push_back(concat("Its warps have ", roles.size(), " roles: ", join(roles, "; "), '.'));
    if (serialises_wgmma(*function, decoded)) notes.push_back(serialisation_text(code, analysed));
  }
  return notes;
}

}  // namespace warpgauge
