#include "sass/visits.hpp"

#include <cmath>

#include "sass/control_flow.hpp"
#include "sass/cubin.hpp"
#include "sass/edit.hpp"
#include "sass/encoding.hpp"

namespace warpgauge {
namespace {

// Instructions that the same warps execute, with the same lanes.
struct Stretch {
  std::size_t first = 0, end = 0;
};

std::vector<Stretch> stretches_of(const FunctionCode& function, std::span<const Decoded> code) {
  std::vector<Stretch> stretches;
  for (std::size_t i = 0; i < code.size(); ++i) {
    const bool follows_a_change =
        i == 0 || code[i - 1].is("BRA BRX BRXU JMP JMX CALL RET EXIT KILL BPT BSYNC WARPSYNC");
    if (follows_a_change || !function.instructions[i].label.empty()) stretches.push_back({i, i});
    stretches.back().end = i + 1;
  }
  return stretches;
}

class Counter {
 public:
  Counter(const Addresses& addresses, const FunctionCode& function, std::span<const Decoded> code)
      : function_(function),
        code_(code),
        flow_(function),
        stretches_(stretches_of(function, code)),
        arrivals_(code.size()),
        is_exact_(code.size()) {
    for (const AccessRecord& access : addresses.accesses) {
      const auto index = index_of(access.offset);
      // A cp.async has a record for each side. A generic access's records count different requests.
      if (!index || (code[*index].is("LDGSTS") && access.space == Space::shared)) continue;
      accessed_[*index].warps += static_cast<double>(access.requests);
      accessed_[*index].threads += static_cast<double>(access.lanes);
    }
    std::map<std::size_t, Executions> seen;
    for (const Visits& visits : addresses.visits) {
      if (const auto index = index_of(visits.offset))
        seen[*index] = {static_cast<double>(visits.warps), static_cast<double>(visits.threads)};
    }
    for (const auto& [index, executions] : accessed_) {
      if (!code[index].guard && is_counted_access(index)) seen.emplace(index, executions);
    }
    for (const Stretch stretch : stretches_) {
      if (const auto found = seen.lower_bound(stretch.first); found != seen.end() && found->first < stretch.end)
        set(stretch, found->second, true);
    }
    // The second sweep follows the branches that lead backwards.
    for (int sweep = 0; sweep < 2; ++sweep) {
      for (const Stretch stretch : stretches_) {
        if (!is_exact_[stretch.first]) infer(stretch);
      }
    }
  }

  [[nodiscard]] Executions of(std::size_t i) const {
    const Executions came = arrivals_[i];
    if (!code_[i].guard) return came;
    if (is_counted_access(i) && (accessed_.contains(i) || !code_[i].is("LDL STL")))
      return {came.warps, accessed_.contains(i) ? accessed_.at(i).threads : 0};
    if (code_[i].is("BRA EXIT") && is_exact_[i]) {
      for (const std::size_t to : flow_.successors_of(i)) {
        if (const auto threads = known_threads(i, to))
          return {came.warps, to == i + 1 ? std::max(0.0, came.threads - *threads) : *threads};
      }
    }
    return {came.warps, came.threads / 2};
  }

 private:
  [[nodiscard]] std::optional<std::size_t> index_of(std::uint32_t offset) const {
    const std::size_t index = offset / instruction_bytes;
    return index < code_.size() && function_.instructions[index].offset == offset ? std::optional(index) : std::nullopt;
  }

  // The hooks do not see the compiler's own spills among these.
  [[nodiscard]] bool is_counted_access(std::size_t i) const {
    return code_[i].is("LDG STG LD ST LDS STS LDL STL ATOM ATOMG ATOMS RED REDG LDGSTS");
  }

  [[nodiscard]] bool is_only_way_to(std::size_t from, std::size_t to) const {
    return to < code_.size() && is_exact_[to] && flow_.predecessors_of(to) == std::vector{from};
  }

  // The fewest threads that went from one instruction to the next: those that no other way can have brought.
  [[nodiscard]] std::optional<double> least_threads(std::size_t from, std::size_t to) const {
    if (!is_exact_[to]) return std::nullopt;
    double threads = arrivals_[to].threads;
    for (const std::size_t other : flow_.predecessors_of(to)) {
      if (other == from) continue;
      if (!is_exact_[other]) return std::nullopt;
      threads -= arrivals_[other].threads;
    }
    return std::max(0.0, threads);
  }

  // The same where it is exact, because the other ways lead nowhere else.
  [[nodiscard]] std::optional<double> known_threads(std::size_t from, std::size_t to) const {
    const auto is_certain = [&](std::size_t other) {
      return other == from || (flow_.successors_of(other).size() == 1 && !code_[other].is("EXIT KILL RET"));
    };
    const auto& ways = flow_.predecessors_of(to);
    return std::all_of(ways.begin(), ways.end(), is_certain) ? least_threads(from, to) : std::nullopt;
  }

  void set(Stretch stretch, Executions executions, bool is_exact) {
    for (std::size_t i = stretch.first; i < stretch.end; ++i) {
      arrivals_[i] = executions;
      is_exact_[i] = is_exact;
    }
  }

  // The most threads that can have gone from one instruction to the next.
  [[nodiscard]] double threads_along(std::size_t from, std::size_t to) const {
    double threads = arrivals_[from].threads;
    for (const std::size_t other : code_[from].is("CALL") ? std::vector<std::size_t>() : flow_.successors_of(from)) {
      if (other != to) threads -= least_threads(from, other).value_or(0);
    }
    return std::max(0.0, threads);
  }

  void infer(Stretch stretch) {
    const std::vector<std::size_t>& next = flow_.successors_of(stretch.end - 1);
    const bool loses_none = !code_[stretch.end - 1].guard || !code_[stretch.end - 1].is("EXIT KILL RET");
    Executions sum;
    if (!next.empty() && loses_none && !code_[stretch.end - 1].is("CALL") &&
        std::all_of(next.begin(), next.end(), [&](std::size_t to) { return is_only_way_to(stretch.end - 1, to); })) {
      for (const std::size_t to : next) sum = {sum.warps + arrivals_[to].warps, sum.threads + arrivals_[to].threads};
      return set(stretch, sum, false);
    }
    for (const std::size_t from : flow_.predecessors_of(stretch.first)) {
      if (arrivals_[from].threads == 0 || (from >= stretch.first && from < stretch.end)) continue;
      const double threads = threads_along(from, stretch.first);
      sum = {sum.warps + arrivals_[from].warps * threads / arrivals_[from].threads, sum.threads + threads};
    }
    set(stretch, {std::ceil(sum.warps), sum.threads}, false);
  }

  const FunctionCode& function_;
  std::span<const Decoded> code_;
  ControlFlow flow_;
  std::vector<Stretch> stretches_;
  std::vector<Executions> arrivals_;  // whatever the instruction's guard
  std::vector<bool> is_exact_;
  std::map<std::size_t, Executions> accessed_;
};

}  // namespace

void add_markers(AddressPlan& plan, const FunctionCode& function, std::span<const Decoded> code,
                 std::string_view bytes) {
  const int capability = capability_of(function.arch);
  const auto put = [&plan](std::size_t index, const Word& word) {
    plan.patches.push_back({static_cast<std::uint32_t>(index * instruction_bytes), word.low(), word.high()});
  };
  const auto jump = [&](std::size_t from, std::size_t to) {
    const auto skipped = static_cast<std::int64_t>(to) - static_cast<std::int64_t>(from) - 1;
    put(from, Word::branch(skipped * instruction_bytes, capability));
  };
  std::size_t free = bytes.size() / instruction_bytes;
  for (const Stretch stretch : stretches_of(function, code)) {
    for (std::size_t i = stretch.first; i < stretch.end; ++i) {
      // An operand that is kept for reuse would not last through the detour.
      const bool is_given_an_operand = i > 0 && has_text(function.instructions[i - 1].text, ".reuse");
      if (is_given_an_operand || !is_plain_arithmetic(code[i], function.instructions[i].text)) continue;
      plan.markers[static_cast<std::uint32_t>(free * instruction_bytes)] = function.instructions[i].offset;
      jump(i, free);
      put(free, Word::idle_shuffle());
      put(free + 1,
          has_text(function.instructions[i].text, ".reuse") ? Word(bytes, i).set(Word::reuse, 0) : Word(bytes, i));
      jump(free + 2, i + 1);
      free += 3;
      break;
    }
  }
  // The function grows by whole KiB. The GPU fetches beyond the last instruction, so the compiler ends code with NOPs
  // too.
  constexpr std::size_t least_nops = 8;
  constexpr std::size_t in_a_kib = 1024 / instruction_bytes;
  for (std::size_t nops = 0; nops < least_nops || (free - bytes.size() / instruction_bytes) % in_a_kib != 0; ++nops)
    put(free++, Word::nop(1));
}

std::vector<Executions> executions_of(const Addresses& addresses, const FunctionCode& function,
                                      std::span<const Decoded> code) {
  const Counter counter(addresses, function, code);
  std::vector<Executions> executions(code.size());
  for (std::size_t i = 0; i < code.size(); ++i) executions[i] = counter.of(i);
  return executions;
}

}  // namespace warpgauge
