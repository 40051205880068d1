#pragma once

// The structure of a kernel that is a pipeline of TMA, mbarriers and warpgroup MMA.

#include <span>
#include <vector>

#include "sass/purpose.hpp"

namespace warpgauge {

bool waits_on_mbarrier(const Decoded& instruction);

// Code that one group of a block's warps runs, and the others do not.
struct WarpRole {
  std::vector<std::size_t> instructions;                   // in order
  bool loads = false, multiplies = false, stores = false;  // from global memory; on tensor cores; to global memory
  std::optional<unsigned> registers;                       // that each thread asks for with setmaxnreg
};

// Warps part for good at a branch that depends on the thread, that no loop leads back to, and after which both sides
// wait on mbarriers in code of their own. Empty if the function has no such branch.
std::vector<WarpRole> warp_roles(const FunctionCode& function, std::span<const Decoded> code,
                                 std::span<const Purpose> purposes);

// Whether the function waits for every warpgroup MMA before it starts the next, although some follow one another
// directly. The compiler does that when it cannot keep the accumulators in place, as across a call.
bool serialises_wgmma(const FunctionCode& function, std::span<const Decoded> code);

}  // namespace warpgauge
