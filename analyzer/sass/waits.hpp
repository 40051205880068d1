#pragma once

// What a stalled warp of a pipelined kernel really waits for. The hardware's stall reasons do not say: a wait on an
// mbarrier is sampled as a long scoreboard on a branch, and a wait for wgmma as a barrier.

#include <map>
#include <span>

#include "sass/control_flow.hpp"
#include "sass/decoded.hpp"

namespace warpgauge {

bool waits_on_mbarrier(const Decoded& instruction);
// Whether it starts a copy from global to shared memory.
bool fills_a_stage(const Decoded& instruction);

enum class Wait : std::uint8_t {
  data,            // an mbarrier, after which the warp multiplies or reads shared memory
  free_stage,      // an mbarrier, after which the warp starts copies
  other_mbarrier,  // one after which it does neither before its next wait, such as that for its turn
  mma,
  block,  // __syncthreads() or a named barrier
  loads,  // the warp's own loads, or its cp.async
};

// Instructions are identified by their index. The code must outlive this object.
class Waits {
 public:
  struct Found {
    Wait kind;
    std::size_t instruction;  // that asks for the wait. The sample can be at a later one.
  };

  // Who runs an instruction: all warps of a kernel that starts copies and has no roles, a role that loads and does not
  // multiply, or any other.
  enum class Warps : std::uint8_t { undivided, loading, other };

  Waits() = default;
  Waits(const FunctionCode& function, const ControlFlow& flow, std::span<const Decoded> code,
        std::span<const Warps> warps);

  // The wait behind a PC sample, or nullopt if the warp was at work. `stall` is spelled as PC sampling spells it.
  [[nodiscard]] std::optional<Found> behind(std::size_t instruction, std::string_view stall) const;

 private:
  [[nodiscard]] Found behind_barrier(std::size_t instruction) const;

  std::span<const Decoded> code_;
  // The instructions of loops that poll an mbarrier, and those that wait for the result of one poll.
  std::map<std::size_t, Found> polling_, awaiting_;
};

}  // namespace warpgauge
