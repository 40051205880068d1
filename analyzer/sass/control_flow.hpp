#pragma once

#include <cstddef>
#include <vector>

#include "capture/capture.hpp"

namespace warpgauge {

// The control-flow graph of a function. Instructions are identified by their index.
class ControlFlow {
 public:
  struct Block {
    std::size_t first = 0, last = 0;
    std::vector<std::size_t> successors;  // the first instruction of each successor block
  };
  struct Producer {
    std::size_t instruction = 0;
    unsigned scoreboard = 0;
    bool reads_operands = false;  // the wait is for the producer to read its operands, not for its result
  };
  struct Subroutine {
    std::size_t first = 0, end = 0;
    std::vector<std::size_t> calls;
  };

  explicit ControlFlow(const FunctionCode& function);

  [[nodiscard]] const std::vector<std::size_t>& successors_of(std::size_t at) const { return successors_[at]; }
  [[nodiscard]] const std::vector<std::size_t>& predecessors_of(std::size_t at) const { return predecessors_[at]; }
  [[nodiscard]] std::vector<Block> blocks() const;
  // The subroutines that follow the function's main code: compiler-generated ones, such as a division's slow path, and
  // device functions that were not inlined.
  [[nodiscard]] std::vector<Subroutine> subroutines() const;
  // The instructions that `waiter` may wait for, nearest first: on every path to it, those that set a scoreboard in its
  // wait mask since the last wait on that scoreboard. Returns nothing once all searches together have covered the code
  // 500 times. That bounds the time spent on crafted code in which every instruction waits on a scoreboard that nothing
  // sets.
  std::vector<Producer> producers_of(std::size_t waiter);

 private:
  const FunctionCode& function_;
  std::vector<std::vector<std::size_t>> successors_, predecessors_;
  std::vector<unsigned> searched_;  // for each instruction, a mask of the scoreboards searched; zero between searches
  std::size_t steps_ = 0;
};

}  // namespace warpgauge
