#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "capture/capture.hpp"
#include "sass/control_flow.hpp"
#include "sass/decoded.hpp"

namespace warpgauge {

// The def-use graph of a function: which instructions' results each instruction can read. The first nodes are the
// instructions, in order. The others merge values, like phi nodes in SSA form: where paths meet, after a predicated
// write, and on return from a subroutine.
class DataFlow {
 public:
  using Node = std::uint32_t;
  struct Edge {
    Node node = 0;
    Decoded::Use use = Decoded::Use::value;
    std::uint8_t operand = 0;  // the index of the operand in the reading instruction
    bool operator==(const Edge&) const = default;
  };
  using Subroutine = ControlFlow::Subroutine;

  DataFlow(const FunctionCode& function, std::span<const Decoded> code);

  [[nodiscard]] bool is_instruction(Node node) const { return node < instruction_count; }

  std::size_t instruction_count;
  Node caller;  // stands for what the registers hold when the function begins
  std::vector<std::vector<Edge>> sources, readers;
  std::vector<Subroutine> subroutines;
};

// Which of `count` nodes can be reached from those in `open`. `expand(node, open)` is called once for each, and adds
// the nodes that follow it.
template <class Expand>
std::vector<bool> reachable_from(std::vector<DataFlow::Node> open, std::size_t count, Expand expand) {
  std::vector<bool> reached(count);
  while (!open.empty()) {
    const DataFlow::Node node = open.back();
    open.pop_back();
    if (reached[node]) continue;
    reached[node] = true;
    expand(node, open);
  }
  return reached;
}

}  // namespace warpgauge
