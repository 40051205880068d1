#include "sass/live_registers.hpp"

#include <set>

namespace warpgauge {
namespace {

constexpr Register stack_pointer = 1;

// Calls `update(index, again)` for each of `count` blocks, and again for every block that it adds to `again`. The
// lowest index goes first, or the highest if the values flow backwards.
template <class Order, class Update>
void until_settled(std::size_t count, Update update) {
  std::set<std::size_t, Order> open;
  for (std::size_t i = 0; i < count; ++i) open.insert(i);
  while (!open.empty()) update(open.extract(open.begin()).value(), open);
}

}  // namespace

LiveRegisters::LiveRegisters(const FunctionCode& function, std::span<const Decoded> code)
    : code_(code), reads_(code.size()), writes_(code.size()), live_(code.size()) {
  for (std::size_t at = 0; at < code.size(); ++at) {
    reads_[at].set(stack_pointer);
    for (const Decoded::Read& read : code[at].reads) {
      if (read.from < Decoded::first_uniform) reads_[at].set(read.from);
    }
    for (const Register to : code[at].writes) {
      if (to < Decoded::first_uniform) writes_[at].set(to);
    }
  }
  const ControlFlow flow(function);
  const std::vector<ControlFlow::Block> found = flow.blocks();
  for (const auto& block : found) blocks_.push_back({block.first, block.last});
  for (std::size_t i = 0; i < found.size(); ++i) {
    for (const std::size_t next : found[i].successors) {
      blocks_[i].successors.push_back(block_of(next));
      blocks_[block_of(next)].predecessors.push_back(i);
    }
  }
  const std::vector<ControlFlow::Subroutine> subroutines = flow.subroutines();
  for (const auto& [first, end, calls] : subroutines) {
    Set written;
    for (std::size_t at = first; at < end; ++at) written |= writes_[at];
    for (const std::size_t call : calls) writes_[call] = written;
  }
  // A device function gets its arguments in registers.
  const bool is_kernel = std::any_of(code.begin(), code.end(), [](const Decoded& i) { return i.is("EXIT"); });
  if (!is_kernel && !blocks_.empty()) blocks_.front().written.set();
  find_needed();
  find_written();

  for (const Block& block : blocks_) {
    Set needed = needed_after(block);
    for (std::size_t at = block.last + 1; at-- > block.first;) live_[at] = needed = needed_before(at, needed);
    // A predicated write leaves the old value needed, but only if there is one.
    Set written = block.written;
    for (std::size_t at = block.first; at <= block.last; ++at) {
      live_[at] &= written;
      written |= writes_[at];
      if (!code[at].is("CALL")) live_[at] |= writes_[at];
    }
  }
  keep_callers_registers(subroutines);
}

std::size_t LiveRegisters::block_of(std::size_t instruction) const {
  const auto ends_earlier = [instruction](const Block& block) { return block.last < instruction; };
  return static_cast<std::size_t>(std::partition_point(blocks_.begin(), blocks_.end(), ends_earlier) - blocks_.begin());
}

LiveRegisters::Set LiveRegisters::needed_before(std::size_t instruction, Set after) const {
  if (!code_[instruction].guard && !code_[instruction].is("CALL")) after &= ~writes_[instruction];
  return after | reads_[instruction];
}

LiveRegisters::Set LiveRegisters::needed_after(const Block& block) const {
  Set needed;
  for (const std::size_t next : block.successors) {
    const bool is_return = code_[block.last].is("CALL") && blocks_[next].first == block.last + 1;
    needed |= is_return ? blocks_[next].needed & ~writes_[block.last] : blocks_[next].needed;
  }
  return needed;
}

void LiveRegisters::find_needed() {
  until_settled<std::greater<>>(blocks_.size(), [this](std::size_t index, auto& again) {
    Block& block = blocks_[index];
    Set needed = needed_after(block);
    for (std::size_t at = block.last + 1; at-- > block.first;) needed = needed_before(at, needed);
    if (std::exchange(block.needed, needed) != needed)
      again.insert(block.predecessors.begin(), block.predecessors.end());
  });
}

void LiveRegisters::find_written() {
  until_settled<std::less<>>(blocks_.size(), [this](std::size_t index, auto& again) {
    Set written = blocks_[index].written;
    for (std::size_t at = blocks_[index].first; at <= blocks_[index].last; ++at) written |= writes_[at];
    for (const std::size_t next : blocks_[index].successors) {
      if ((written & ~blocks_[next].written).any()) again.insert(next);
      blocks_[next].written |= written;
    }
  });
}

void LiveRegisters::keep_callers_registers(const std::vector<ControlFlow::Subroutine>& subroutines) {
  for (const auto& [first, end, calls] : subroutines) {
    Set kept;
    for (const std::size_t call : calls) kept |= live_[call] & ~writes_[call];
    for (std::size_t at = first; at < end; ++at) live_[at] |= kept;
  }
}

std::optional<std::size_t> LiveRegisters::writer_of(Register wanted, std::size_t instruction) const {
  std::optional<std::size_t> initialiser;
  std::vector<bool> is_queued(blocks_.size());
  // Each entry is a block, and the instruction in it at which the search goes on backwards.
  std::vector<std::pair<std::size_t, std::size_t>> open{{block_of(instruction), instruction}};
  for (std::size_t next = 0; next < open.size(); ++next) {
    const Block& block = blocks_[open[next].first];
    std::size_t end = open[next].second + 1;
    while (end > block.first && !writes_[end - 1][wanted]) --end;
    if (end > block.first) {
      if (!code_[end - 1].is_move() && !code_[end - 1].is("CS2R")) return end - 1;
      if (!initialiser) initialiser = end - 1;
      continue;
    }
    for (const std::size_t before : block.predecessors) {
      if (!is_queued[before]) open.emplace_back(before, blocks_[before].last);
      is_queued[before] = true;
    }
  }
  return initialiser;
}

std::vector<std::size_t> LiveRegisters::writers_at(std::size_t instruction) const {
  std::vector<std::size_t> writers;
  for (Register which = 0; which < Decoded::first_uniform; ++which) {
    if (const auto writer = live_[instruction][which] ? writer_of(which, instruction) : std::nullopt)
      writers.push_back(*writer);
  }
  return writers;
}

}  // namespace warpgauge
