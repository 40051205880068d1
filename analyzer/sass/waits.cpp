#include "sass/waits.hpp"

#include <set>

#include "sass/instruction.hpp"

namespace warpgauge {
namespace {

// The nearest instructions after or before `start`. A path ends at one that `passes` refuses, which is not among them.
template <class Passes>
std::set<std::size_t> neighbourhood(const ControlFlow& flow, std::size_t start, bool forward, Passes passes) {
  constexpr std::size_t most_steps = 500;
  std::set<std::size_t> passed;
  std::vector<std::size_t> open{start};
  for (std::size_t next = 0; next < open.size() && next < most_steps; ++next) {
    for (const std::size_t at : forward ? flow.successors_of(open[next]) : flow.predecessors_of(open[next])) {
      if (passed.contains(at) || !passes(at)) continue;
      passed.insert(at);
      open.push_back(at);
    }
  }
  return passed;
}

bool consumes_a_stage(const Decoded& instruction) {
  return instruction.is_mma() || instruction.is("LDS LDSM UTMASTG") || instruction.mnemonic.starts_with("UBLKCP.G.S");
}

Wait kind_of_mbarrier(const ControlFlow& flow, std::span<const Decoded> code, std::size_t poll, Waits::Warps warps) {
  // Whether the warp can get to such an instruction before its next mbarrier wait, and before any of `ends`. What
  // follows a store to shared memory works on the warp's own results, as an epilogue does.
  const auto leads_to = [&](auto wanted, std::string_view ends) {
    bool found = false;
    neighbourhood(flow, poll, true, [&](std::size_t at) {
      found = found || wanted(code[at]);
      return !found && !waits_on_mbarrier(code[at]) && !code[at].is("STS STSM BPT") && !code[at].is(ends);
    });
    return found;
  };
  if (warps == Waits::Warps::loading && leads_to(fills_a_stage, "LDS LDSM")) return Wait::free_stage;
  if (leads_to(consumes_a_stage, "")) return Wait::data;
  if (leads_to(fills_a_stage, "BAR")) return Wait::free_stage;
  // Warps without roles do not take turns, so they wait for their own copies, as for the first of two operands.
  return warps == Waits::Warps::undivided ? Wait::data : Wait::other_mbarrier;
}

bool is_warpgroups(const Decoded& instruction) { return instruction.is_warpgroup_mma() || instruction.is("WARPGROUP"); }

}  // namespace

bool waits_on_mbarrier(const Decoded& instruction) {
  return instruction.is("SYNCS") && instruction.has_modifier("PHASECHK");
}

bool fills_a_stage(const Decoded& instruction) {
  return instruction.is("UTMALDG LDGSTS") || instruction.mnemonic.starts_with("UBLKCP.S.G");
}

Waits::Waits(const FunctionCode& function, const ControlFlow& flow, std::span<const Decoded> code,
             std::span<const Warps> warps)
    : code_(code) {
  const auto only_polls = [code](std::size_t at) {
    return code[at].is(
        "BRA ISETP UISETP IADD IADD3 UIADD3 VIADD IMAD LOP3 PLOP3 SHF SEL MOV UMOV CS2R NANOSLEEP YIELD");
  };
  for (std::size_t poll = 0; poll < code.size(); ++poll) {
    if (!waits_on_mbarrier(code[poll])) continue;
    const Found wait{kind_of_mbarrier(flow, code, poll, warps[poll]), poll};
    polling_.emplace(poll, wait);
    const std::set<std::size_t> before = neighbourhood(flow, poll, false, only_polls);
    for (const std::size_t at : neighbourhood(flow, poll, true, only_polls)) {
      if (before.contains(at)) polling_.emplace(at, wait);
    }
    const auto board = Control(function.instructions[poll].control).write_scoreboard;
    if (!board) continue;
    neighbourhood(flow, poll, true, [&](std::size_t at) {
      const bool awaits = (Control(function.instructions[at].control).wait_mask >> *board & 1U) != 0;
      if (awaits) awaiting_.emplace(at, wait);
      return !awaits;
    });
  }
}

// A warp goes on for a few instructions after a barrier before it stops, so the sample lies behind its cause.
Waits::Found Waits::behind_barrier(std::size_t instruction) const {
  constexpr std::size_t most_steps = 8;
  for (std::size_t at = instruction; at-- > 0 && instruction - at <= most_steps;) {
    if (code_[at].is("BAR UCGABAR_WAIT")) return {Wait::block, at};
    if (is_warpgroups(code_[at]) && !code_[at].has_modifier("ARRIVE"))
      return {Wait::mma, is_warpgroups(code_[instruction]) ? instruction : at};
  }
  return {is_warpgroups(code_[instruction]) ? Wait::mma : Wait::block, instruction};
}

std::optional<Waits::Found> Waits::behind(std::size_t instruction, std::string_view stall) const {
  if (stall == "barrier") return behind_barrier(instruction);
  if (stall == "warpgroup_arrive" || (stall == "math_pipe_throttle" && code_[instruction].is_mma()))
    return Found{Wait::mma, instruction};
  if (const auto poll = polling_.find(instruction); poll != polling_.end()) return poll->second;
  if (const auto poll = awaiting_.find(instruction); poll != awaiting_.end() && stall.ends_with("_scoreboard"))
    return poll->second;
  return stall == "long_scoreboard" ? std::optional(Found{Wait::loads, instruction}) : std::nullopt;
}

}  // namespace warpgauge
