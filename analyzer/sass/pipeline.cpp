#include "sass/pipeline.hpp"

#include <functional>
#include <map>

#include "sass/data_flow.hpp"

namespace warpgauge {
namespace {

std::optional<unsigned> last_number_in(const Decoded& instruction) {
  return instruction.sources.empty() ? std::nullopt : immediate_in(instruction.sources.back());
}

using Blocks = std::vector<bool>;  // a subset of a function's basic blocks

struct BlockGraph {
  using Nodes = std::vector<DataFlow::Node>;

  BlockGraph(const ControlFlow& flow, std::span<const Decoded> instructions)
      : code(instructions), blocks(flow.blocks()), after(blocks.size()), before(blocks.size()) {
    std::map<std::size_t, DataFlow::Node> starting_at;
    for (DataFlow::Node at = 0; at < blocks.size(); ++at) starting_at[blocks[at].first] = at;
    for (DataFlow::Node at = 0; at < blocks.size(); ++at) {
      // The flow lets a trap go on to the next instruction, which may be another role's.
      if (code[blocks[at].last].is("BPT") && !code[blocks[at].last].guard) continue;
      for (const std::size_t next : blocks[at].successors) {
        after[at].push_back(starting_at.at(next));
        before[starting_at.at(next)].push_back(at);
      }
    }
  }

  // Along `edges`, which is `after` or `before`, and only through blocks that are `allowed`.
  [[nodiscard]] Blocks reached(const Nodes& from, const std::vector<Nodes>& edges, const Blocks& allowed) const {
    const auto follow = [&allowed](const Nodes& next, Nodes& open) {
      std::copy_if(next.begin(), next.end(), std::back_inserter(open), [&allowed](auto at) { return allowed[at]; });
    };
    Nodes start;
    follow(from, start);
    return reachable_from(start, blocks.size(), [&](DataFlow::Node at, Nodes& open) { follow(edges[at], open); });
  }

  [[nodiscard]] std::span<const Decoded> code_of(const ControlFlow::Block& block) const {
    return code.subspan(block.first, block.last + 1 - block.first);
  }

  [[nodiscard]] std::vector<std::size_t> instructions_of(const Blocks& part) const {
    std::vector<std::size_t> found;
    for (std::size_t i = 0; i < blocks.size(); ++i) {
      for (std::size_t at = blocks[i].first; part[i] && at <= blocks[i].last; ++at) found.push_back(at);
    }
    return found;
  }

  template <class Test>
  [[nodiscard]] bool has(const Blocks& part, Test test) const {
    const std::vector<std::size_t> found = instructions_of(part);
    return std::any_of(found.begin(), found.end(), [&](std::size_t at) { return test(code[at]); });
  }

  std::span<const Decoded> code;
  std::vector<ControlFlow::Block> blocks;
  std::vector<Nodes> after, before;
  Blocks all = Blocks(blocks.size(), true);
};

// Each try at a branch or a loop walks the whole graph, so their number is bounded.
constexpr std::size_t most_tries = 200;

WarpRole role_of(const BlockGraph& graph, const Blocks& part, DataFlow::Node entry) {
  WarpRole role{graph.instructions_of(part)};
  // A role may start with a loop that waits for its registers.
  if (const BlockGraph::Nodes& next = graph.after[entry]; next.size() == 2 && contains(next, entry))
    entry = next[0] == entry ? next[1] : next[0];
  if (part[entry] && !graph.reached(graph.after[entry], graph.after, graph.all)[entry])
    role.entry = graph.blocks[entry].first;
  for (const std::size_t at : role.instructions) {
    const Decoded& instruction = graph.code[at];
    role.loads = role.loads || fills_a_stage(instruction);
    role.multiplies = role.multiplies || instruction.is_mma();
    role.stores =
        role.stores || instruction.is("STG ST REDG UTMASTG UTMAREDG") || instruction.mnemonic.starts_with("UBLKCP.G.S");
    if (instruction.is("USETMAXREG")) role.registers = last_number_in(instruction);
  }
  return role;
}

std::vector<WarpRole> roles_in(const BlockGraph& graph, std::span<const Purpose> purposes) {
  struct Part {
    Blocks blocks;
    DataFlow::Node entry;
  };
  std::vector<Part> parts{{graph.all, 0}};
  for (std::size_t at = 0, tries = 0; at < graph.blocks.size() && tries < most_tries; ++at) {
    const std::size_t branch = graph.blocks[at].last;
    const BlockGraph::Nodes& sides = graph.after[at];
    const auto part = std::find_if(parts.begin(), parts.end(), [at](const Part& some) { return some.blocks[at]; });
    if (part == parts.end() || sides.size() != 2 || !graph.code[branch].is("BRA") || !purposes[branch].per_thread)
      continue;
    ++tries;
    Blocks one = graph.reached({sides[0]}, graph.after, graph.all);
    Blocks other = graph.reached({sides[1]}, graph.after, graph.all);
    if (one[at] || other[at]) continue;
    for (std::size_t i = 0; i < one.size(); ++i) {
      if (one[i] && other[i]) one[i] = other[i] = false;
    }
    if (!graph.has(one, waits_on_mbarrier) || !graph.has(other, waits_on_mbarrier)) continue;
    *part = {std::move(one), sides[0]};
    parts.push_back({std::move(other), sides[1]});
  }
  if (parts.size() == 1) return {};
  std::vector<WarpRole> roles(parts.size());
  std::transform(parts.begin(), parts.end(), roles.begin(),
                 [&graph](const Part& part) { return role_of(graph, part.blocks, part.entry); });
  return roles;
}

// The innermost loop that holds the block and a wait; empty if there is none. Taking a loop's entries out of it leaves
// the loops inside it.
Blocks main_loop_around(const BlockGraph& graph, DataFlow::Node block, std::size_t& tries) {
  const auto waits = [](const Decoded& i) { return waits_on_mbarrier(i) || i.is("WARPGROUP BAR"); };
  Blocks found;
  for (Blocks allowed = graph.all; tries++ < most_tries;) {
    const Blocks loop =
        graph.reached(graph.before[block], graph.before, graph.reached(graph.after[block], graph.after, allowed));
    if (!loop[block] || !graph.has(loop, waits)) break;
    found = allowed = loop;
    for (std::size_t at = 0; at < loop.size(); ++at) {
      const BlockGraph::Nodes& from = graph.before[at];
      if (at == 0 || std::any_of(from.begin(), from.end(), [&loop](auto other) { return !loop[other]; }))
        allowed[at] = false;
    }
  }
  return found;
}

std::vector<Phase> phases_in(const BlockGraph& graph) {
  Blocks in_loop(graph.blocks.size());
  BlockGraph::Nodes looping;
  std::size_t tries = 0;
  for (DataFlow::Node at = 0; at < graph.blocks.size() && tries < most_tries; ++at) {
    const auto code = graph.code_of(graph.blocks[at]);
    if (in_loop[at] || std::none_of(code.begin(), code.end(), std::mem_fn(&Decoded::is_mma))) continue;
    const Blocks loop = main_loop_around(graph, at, tries);
    // A loop over tiles can hold an MMA besides the main loop inside it, such as a first iteration that was peeled off.
    const bool is_main = !loop.empty() && !graph.has(loop, [](const Decoded& i) { return i.is("STG UTMASTG"); });
    for (DataFlow::Node other = 0; is_main && other < loop.size(); ++other) {
      if (!loop[other]) continue;
      in_loop[other] = true;
      looping.push_back(other);
    }
  }
  if (looping.empty() || tries >= most_tries) return {};
  std::vector<Phase> phases(graph.code.size(), Phase::prologue);
  for (const std::size_t at : graph.instructions_of(graph.reached(looping, graph.after, graph.all)))
    phases[at] = Phase::epilogue;
  for (const std::size_t at : graph.instructions_of(in_loop)) phases[at] = Phase::main_loop;
  return phases;
}

bool waits_for_each_wgmma(const BlockGraph& graph) {
  bool some_follow_directly = false;
  for (const ControlFlow::Block& block : graph.blocks) {
    bool is_after_mma = false;  // with no arithmetic on its results since
    bool is_under_way = false;
    for (const Decoded& instruction : graph.code_of(block)) {
      if (instruction.mnemonic.starts_with("WARPGROUP.DEPBAR") && last_number_in(instruction) == 0U)
        is_under_way = false;
      if (instruction.is("MUFU FADD FMUL FFMA F2FP")) is_after_mma = false;
      if (!instruction.is_warpgroup_mma()) continue;
      if (is_under_way) return false;
      some_follow_directly = some_follow_directly || is_after_mma;
      is_after_mma = is_under_way = true;
    }
    if (is_under_way) return false;
  }
  return some_follow_directly;
}

}  // namespace

std::string WarpRole::name() const {
  Strings work;
  if (loads) work.emplace_back("loads");
  if (multiplies) work.emplace_back("MMA");
  if (stores) work.emplace_back("epilogue");
  return work.empty() ? "other work" : join(work, " and ");
}

bool Pipeline::is_in(std::span<const Decoded> code) {
  return std::any_of(code.begin(), code.end(),
                     [](const Decoded& i) { return waits_on_mbarrier(i) || i.is_warpgroup_mma(); });
}

Pipeline::Pipeline(const FunctionCode& function, const ControlFlow& flow, std::span<const Decoded> code,
                   std::span<const Purpose> purposes) {
  const BlockGraph graph(flow, code);
  roles = roles_in(graph, purposes);
  phases = phases_in(graph);
  const bool is_undivided = roles.empty() && graph.has(graph.all, fills_a_stage);
  std::vector warps(code.size(), is_undivided ? Waits::Warps::undivided : Waits::Warps::other);
  for (const WarpRole& role : roles) {
    for (const std::size_t at : role.instructions)
      warps[at] = role.loads && !role.multiplies ? Waits::Warps::loading : Waits::Warps::other;
  }
  waits = Waits(function, flow, code, warps);
  serialises_wgmma = waits_for_each_wgmma(graph);
  const auto call = std::find_if(code.begin(), code.end(), [](const Decoded& i) { return i.is("CALL"); });
  if (call != code.end()) first_call = static_cast<std::size_t>(call - code.begin());
}

}  // namespace warpgauge
