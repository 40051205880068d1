#include "sass/control_flow.hpp"

#include <map>

#include "sass/instruction.hpp"

namespace warpgauge {
namespace {

// nvdisasm writes a target as `(.L_x_3), and those of an indirect branch as (*"BRANCH_TARGETS .L_x_1,.L_x_2"*).
Strings targets_of(std::string_view text) {
  for (const auto& [opening, closing] : {std::pair{"BRANCH_TARGETS ", '"'}, std::pair{"`(", ')'}}) {
    if (const std::size_t at = text.find(opening); at != std::string_view::npos) {
      const std::size_t start = at + std::string_view(opening).size();
      return split(text.substr(start, text.find(closing, start) - start), ',');
    }
  }
  return {};
}

bool is_conditional(std::string_view text) {
  // The condition can also be an operand, as in "BRA !P1, `(.L_x_3)" and "BRA.DIV UR4, `(.L_x_3)".
  return is_predicated(text) || has_text(mnemonic_of(text), ".DIV") || has_text(mnemonic_of(text), ".CONV") ||
         contains(register_kinds(text), "P");
}

// A DEPBAR names its scoreboard as an operand: "DEPBAR.LE SB0, 0x1".
unsigned waits_of(const Instruction& instruction) {
  unsigned mask = Control(instruction.control).wait_mask;
  if (opcode_of(instruction.text) == "DEPBAR") {
    for (unsigned board = 0; board < scoreboard_count; ++board)
      mask |= has_text(instruction.text, concat("SB", board)) ? 1U << board : 0;
  }
  return mask;
}

}  // namespace

ControlFlow::ControlFlow(const FunctionCode& function)
    : function_(function), successors_(function.instructions.size()), predecessors_(function.instructions.size()) {
  const auto& instructions = function.instructions;
  std::map<std::string, std::size_t> labelled;
  for (std::size_t i = 0; i < instructions.size(); ++i) {
    for (const auto& label : instructions[i].label.empty() ? Strings() : split(instructions[i].label, ' '))
      labelled[label] = i;
  }
  for (std::size_t i = 0; i < instructions.size(); ++i) {
    const std::string& text = instructions[i].text;
    const std::string_view opcode = opcode_of(text);
    const bool jumps = opcode == "BRA" || opcode == "BRX" || opcode == "JMP" || opcode == "JMX" || opcode == "BRXU";
    const bool ends = jumps || opcode == "EXIT" || opcode == "RET" || opcode == "KILL";
    if (i + 1 < instructions.size() && (!ends || is_conditional(text))) successors_[i].push_back(i + 1);
    for (const auto& target : jumps || opcode == "CALL" ? targets_of(text) : Strings()) {
      const auto found = labelled.find(target);
      if (found != labelled.end() && !contains(successors_[i], found->second)) successors_[i].push_back(found->second);
    }
    for (const std::size_t next : successors_[i]) predecessors_[next].push_back(i);
  }
}

std::vector<ControlFlow::Block> ControlFlow::blocks() const {
  std::vector<Block> all;
  for (std::size_t i = 0; i < successors_.size(); ++i) {
    const bool continues = i > 0 && predecessors_[i] == std::vector{i - 1} && successors_[i - 1].size() == 1 &&
                           opcode_of(function_.instructions[i - 1].text) != "EXIT";
    if (!continues) all.push_back({i, i, {}});
    all.back().last = i;
    all.back().successors = successors_[i];
  }
  return all;
}

std::vector<ControlFlow::Subroutine> ControlFlow::subroutines() const {
  std::map<std::size_t, std::vector<std::size_t>> calls;
  for (std::size_t i = 0; i < successors_.size(); ++i) {
    if (successors_[i].size() == 2 && opcode_of(function_.instructions[i].text) == "CALL")
      calls[successors_[i][1]].push_back(i);
  }
  std::vector<Subroutine> all;
  for (auto& [first, callers] : calls) {
    if (!all.empty()) all.back().end = first;
    all.push_back({first, successors_.size(), std::move(callers)});
  }
  return all;
}

std::vector<ControlFlow::Producer> ControlFlow::producers_of(std::size_t waiter) {
  constexpr std::size_t most_sweeps = 500;
  const auto& instructions = function_.instructions;
  std::vector<Producer> producers;
  if (steps_ > most_sweeps * instructions.size()) return producers;
  searched_.resize(instructions.size());
  std::vector<std::pair<std::size_t, unsigned>> open;
  const unsigned waits = waits_of(instructions[waiter]);
  for (const std::size_t before : predecessors_[waiter]) open.emplace_back(before, waits);
  for (std::size_t next = 0; next < open.size(); ++next) {
    const std::size_t at = open[next].first;
    const unsigned boards = open[next].second & ~searched_[at];
    searched_[at] |= boards;
    const Control control(instructions[at].control);
    const auto wanted = [boards](std::optional<unsigned> board) { return board && (boards >> *board & 1U) != 0; };
    if (wanted(control.write_scoreboard)) producers.push_back({at, *control.write_scoreboard, false});
    if (wanted(control.read_scoreboard)) producers.push_back({at, *control.read_scoreboard, true});
    // A scoreboard is a counter, so a wait covers every producer since the previous wait. Keep searching backwards
    // until that previous wait.
    if (const unsigned remaining = boards & ~control.wait_mask; remaining != 0) {
      for (const std::size_t before : predecessors_[at]) open.emplace_back(before, remaining);
    }
  }
  for (const auto& visited : open) searched_[visited.first] = 0;
  steps_ += open.size();
  return producers;
}

}  // namespace warpgauge
