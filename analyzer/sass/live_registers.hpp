#pragma once

#include <bitset>
#include <span>
#include <vector>

#include "sass/control_flow.hpp"
#include "sass/decoded.hpp"

namespace warpgauge {

// Which general registers are in use at each instruction of a function: those that it writes, and those whose value it
// or a later instruction may read. The code must outlive this object.
class LiveRegisters {
 public:
  LiveRegisters(const FunctionCode& function, std::span<const Decoded> code);

  [[nodiscard]] std::size_t count_at(std::size_t instruction) const { return live_[instruction].count(); }
  // For each register that is in use there, the instruction that computed its value. Of several candidates, one that
  // does more than initialise the register is preferred.
  [[nodiscard]] std::vector<std::size_t> writers_at(std::size_t instruction) const;

 private:
  using Set = std::bitset<Decoded::first_uniform>;
  struct Block {
    std::size_t first = 0, last = 0;
    std::vector<std::size_t> successors{}, predecessors{};  // indices into `blocks_`
    Set needed{}, written{};                                // at its start: by a later read; by an earlier instruction
  };

  [[nodiscard]] Set needed_before(std::size_t instruction, Set after) const;
  [[nodiscard]] Set needed_after(const Block& block) const;
  void find_needed();
  void find_written();
  void keep_callers_registers(const std::vector<ControlFlow::Subroutine>& subroutines);
  [[nodiscard]] std::size_t block_of(std::size_t instruction) const;
  [[nodiscard]] std::optional<std::size_t> writer_of(Register wanted, std::size_t instruction) const;

  std::span<const Decoded> code_;
  std::vector<Block> blocks_;
  std::vector<Set> reads_, writes_, live_;  // for each instruction; a call writes what its subroutine writes
};

}  // namespace warpgauge
