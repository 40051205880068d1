#include "sass/integer_division.hpp"

#include <array>

namespace warpgauge {
namespace {

using Node = DataFlow::Node;

// The 32-bit expansion takes the divisor's reciprocal as a float rounded up, refines it with one high multiplication,
// guesses the quotient with another, takes the remainder, and corrects both with guarded additions. The first half is
// often hoisted out of a loop and shared by several divisions.
enum class Step : std::uint8_t { reciprocal, refined, quotient, correction };

bool is_high_product(const Decoded& i) {
  return i.is("IMAD UIMAD") && (i.has_modifier("HI") || i.has_modifier("WIDE"));
}

bool negates(const Decoded& i) {
  return i.is("IADD IADD3 UIADD3") && i.reads.size() == 1 && i.sources[i.reads[0].operand].starts_with('-');
}

// "@!P2 LOP3.LUT R5, RZ, UR4, RZ, 0x33, !PT" replaces the result without reading it.
bool answers_division_by_zero(const Decoded& i) { return i.guard && i.is("LOP3 ULOP3") && contains(i.sources, "0x33"); }

std::optional<Step> next_step(Step step, const Decoded& reader) {
  if (reader.is_move() || reader.is("R2UR") || negates(reader)) return step;
  if (step == Step::reciprocal) return is_high_product(reader) ? Step::refined : Step::reciprocal;
  if (step == Step::refined) return is_high_product(reader) ? std::optional(Step::quotient) : std::nullopt;
  const bool takes_remainder = step == Step::quotient && (reader.mnemonic == "IMAD" || reader.mnemonic == "UIMAD");
  const bool compares = reader.is("ISETP UISETP") && reader.has_modifier("U32");
  const bool adjusts = reader.guard && (reader.is("IADD IADD3 UIADD3 VIADD") || reader.has_modifier("IADD"));
  return takes_remainder || compares || adjusts ? std::optional(Step::correction) : std::nullopt;
}

std::set<Node> expansions(std::span<const Decoded> code, const DataFlow& flow) {
  constexpr unsigned longest_chain = 20;
  struct Visit {
    Node node;
    Step step;
    unsigned length;
  };
  std::vector<Visit> open;
  for (Node node = 0; node < code.size(); ++node) {
    if (code[node].is("I2F UI2F") && code[node].has_modifier("RP")) open.push_back({node, Step::reciprocal, 0});
  }
  std::set<Node> members;
  // The expansion reads the reciprocal twice, so the search can reach one instruction at two different steps.
  std::set<std::pair<Node, Step>> seen;
  for (std::size_t next = 0; next < open.size(); ++next) {
    const auto [node, step, length] = open[next];
    if (flow.is_instruction(node)) members.insert(node);
    for (const auto& edge : flow.sources[node]) {
      if (!flow.is_instruction(node) && flow.is_instruction(edge.node) && answers_division_by_zero(code[edge.node]))
        members.insert(edge.node);
    }
    for (const auto& edge : flow.readers[node]) {
      const bool joins = !flow.is_instruction(edge.node);
      const bool takes_reciprocal = length > 0 || joins || code[edge.node].is("MUFU");
      const auto then = joins ? step : next_step(step, code[edge.node]);
      if (then && takes_reciprocal && length < longest_chain && seen.emplace(edge.node, *then).second)
        open.push_back({edge.node, *then, length + !joins});
    }
  }
  return members;
}

// Adds the instructions that only prepare a division's operands: absolute values, and tests for sign and for zero.
void add_preparations(std::set<Node>& members, std::span<const Decoded> code, const DataFlow& flow) {
  for (std::vector<Node> open(members.begin(), members.end()); !open.empty();) {
    const Node member = open.back();
    open.pop_back();
    for (const auto& [node, use, operand] : flow.sources[member]) {
      if (!flow.is_instruction(node)) continue;
      const Decoded& source = code[node];
      const bool prepares =
          source.is("IABS ISETP") || source.is_move() || (source.is("LOP3") && code[member].is("ISETP"));
      const auto inside = [&](const auto& edge) {
        return members.contains(edge.node) || !flow.is_instruction(edge.node);
      };
      if (prepares && std::all_of(flow.readers[node].begin(), flow.readers[node].end(), inside) &&
          members.insert(node).second)
        open.push_back(node);
    }
  }
}

bool names_division(std::string_view text) {
  constexpr std::array routines{"sm20_div_s", "sm20_div_u", "sm20_rem_s", "sm20_rem_u"};
  return std::any_of(routines.begin(), routines.end(), [text](const char* name) { return has_text(text, name); });
}

}  // namespace

bool calls_long_division(std::string_view instruction) {
  return has_text(instruction, "CALL") && names_division(instruction) && has_text(instruction, "64");
}

std::set<Node> integer_divisions(const FunctionCode& function, std::span<const Decoded> code, const DataFlow& flow) {
  std::set<Node> members = expansions(code, flow);
  add_preparations(members, code, flow);
  for (const auto& [first, end, calls] : flow.subroutines) {
    if (!names_division(function.instructions[first].label)) continue;
    for (std::size_t at = first; at < end; ++at) members.insert(static_cast<Node>(at));
    for (const std::size_t call : calls) members.insert(static_cast<Node>(call));
  }
  return members;
}

}  // namespace warpgauge
