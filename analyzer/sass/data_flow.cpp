#include "sass/data_flow.hpp"

#include <map>
#include <set>
#include <unordered_map>

namespace warpgauge {
namespace {

using Node = DataFlow::Node;

class Builder {
 public:
  Builder(DataFlow& flow, const FunctionCode& function, std::span<const Decoded> code) : flow_(flow), code_(code) {
    const ControlFlow control(function);
    const std::vector<ControlFlow::Block> found = control.blocks();
    std::map<std::size_t, std::size_t> block_at;
    for (const auto& block : found) block_at.emplace(block.first, block_at.size());
    blocks_.resize(found.size());
    for (std::size_t i = 0; i < found.size(); ++i) {
      for (const std::size_t next : found[i].successors) blocks_[block_at.at(next)].predecessors.push_back(i);
    }
    flow_.subroutines = control.subroutines();
    add_results();
    for (std::size_t i = 0; i < found.size(); ++i) {
      for (std::size_t at = found[i].first; at <= found[i].last; ++at) add_instruction(i, static_cast<Node>(at));
    }
    join_paths();
  }

 private:
  struct Held {
    Node value = 0;
    // After a predicated write, `value` merges the new value with the old one. An instruction under the same predicate
    // sees only the new value, from `writer`.
    Node writer = 0, condition = 0;
    std::optional<Decoded::Guard> guard;
  };
  struct Block {
    std::vector<std::size_t> predecessors;
    std::unordered_map<Register, Held> held;
  };
  struct Entry {
    std::size_t block;
    Register of;
    Node node;
  };
  struct Result {
    Node node = 0;
    std::set<Register> registers;
  };

  Node add_node(std::vector<DataFlow::Edge> sources = {}) {
    flow_.sources.push_back(std::move(sources));
    return static_cast<Node>(flow_.sources.size() - 1);
  }

  void add_results() {
    for (const auto& [first, end, calls] : flow_.subroutines) {
      Result& result = results_.emplace_back(Result{add_node(), {}});
      for (std::size_t at = first; at < end; ++at) {
        flow_.sources[result.node].push_back({static_cast<Node>(at)});
        result.registers.insert(code_[at].writes.begin(), code_[at].writes.end());
      }
      for (const std::size_t call : calls) result_of_call_[call] = results_.size() - 1;
    }
  }

  Held& held(std::size_t block, Register which) {
    const auto [entry, fresh] = blocks_[block].held.try_emplace(which);
    if (fresh) open_.push_back({block, which, entry->second.value = add_node()});
    return entry->second;
  }

  void add_instruction(std::size_t block, Node at) {
    const Decoded& instruction = code_[at];
    const Node condition = instruction.guard ? held(block, instruction.guard->predicate).value : 0;
    const auto has_guard = [&](const Held& value, bool negated) {
      return value.guard && instruction.guard && value.condition == condition && value.guard->negated == negated;
    };
    const bool negated = instruction.guard && instruction.guard->negated;
    std::vector<DataFlow::Edge> sources;
    for (const auto& [from, use, operand] : instruction.reads) {
      const Held& value = held(block, from);
      const DataFlow::Edge edge{has_guard(value, negated) ? value.writer : value.value, use, operand};
      if (!contains(sources, edge)) sources.push_back(edge);
    }
    if (instruction.guard) sources.push_back({condition, Decoded::Use::condition});
    flow_.sources[at] = std::move(sources);

    for (const Register to : instruction.writes) {
      Held next{at};
      if (instruction.guard) {
        const Held before = held(block, to);
        next = {add_node({{at}, {has_guard(before, !negated) ? before.writer : before.value}}), at, condition,
                instruction.guard};
      }
      blocks_[block].held[to] = next;
    }
    if (const auto called = result_of_call_.find(at); called != result_of_call_.end()) {
      const Result& result = results_[called->second];
      for (const Register to : result.registers) returned_[block].emplace(to, result.node);
    }
  }

  void join_paths() {
    while (!open_.empty()) {
      const auto [block, of, node] = open_.back();
      open_.pop_back();
      if (block == 0) flow_.sources[node].push_back({flow_.caller});
      for (const std::size_t before : blocks_[block].predecessors) {
        // A call ends its basic block. The registers that the subroutine writes are visible in the block after the
        // call, but not at the subroutine's own entry.
        const auto call = block == before + 1 ? returned_.find(before) : returned_.end();
        const bool returned = call != returned_.end() && call->second.contains(of);
        const Node source = returned ? call->second.at(of) : held(before, of).value;
        flow_.sources[node].push_back({source});
      }
    }
  }

  DataFlow& flow_;
  std::span<const Decoded> code_;
  std::vector<Block> blocks_;
  std::vector<Entry> open_;  // values at the start of a block whose sources are still to be found
  std::vector<Result> results_;
  std::map<std::size_t, std::size_t> result_of_call_;
  // The registers that a call writes, keyed by the block that it ends.
  std::map<std::size_t, std::map<Register, Node>> returned_;
};

}  // namespace

DataFlow::DataFlow(const FunctionCode& function, std::span<const Decoded> code)
    : instruction_count(code.size()), caller(static_cast<Node>(code.size())), sources(code.size() + 1) {
  const Builder builder(*this, function, code);
  readers.resize(sources.size());
  for (Node node = 0; node < sources.size(); ++node) {
    for (const Edge& edge : sources[node]) readers[edge.node].push_back({node, edge.use, edge.operand});
  }
}

}  // namespace warpgauge
