#pragma once

// The structure of a kernel that is a pipeline of TMA, mbarriers and warpgroup MMA.

#include <span>
#include <vector>

#include "sass/purpose.hpp"
#include "sass/waits.hpp"

namespace warpgauge {

// Code that one group of a block's warps runs, and the others do not.
struct WarpRole {
  // "loads", "MMA and epilogue"
  [[nodiscard]] std::string name() const;

  std::vector<std::size_t> instructions;                   // in order
  std::optional<std::size_t> entry;                        // one that each of its warps executes exactly once
  bool loads = false, multiplies = false, stores = false;  // from global memory; on tensor cores; to global memory
  std::optional<unsigned> registers;                       // that each thread asks for with setmaxnreg
};

// Where an instruction lies with respect to the main loops: the innermost ones that multiply and wait, and store
// no results. In a persistent kernel, all that lies between the main loops of two tiles is epilogue.
enum class Phase : std::uint8_t { prologue, main_loop, epilogue };

// Instructions are identified by their index. The code must outlive this object.
struct Pipeline {
  // Whether the code has mbarrier waits or warpgroup MMA.
  static bool is_in(std::span<const Decoded> code);

  Pipeline(const FunctionCode& function, const ControlFlow& flow, std::span<const Decoded> code,
           std::span<const Purpose> purposes);

  // Warps part for good at a branch that depends on the thread, that no loop leads back to, and after which both sides
  // wait on mbarriers in code of their own. Empty if the function has no such branch.
  std::vector<WarpRole> roles;
  std::vector<Phase> phases;  // for each instruction; empty without a main loop
  Waits waits;
  // Whether the function waits for every warpgroup MMA before it starts the next, although some follow one another
  // directly. The compiler does that when it cannot keep the accumulators in place, as across a call.
  bool serialises_wgmma = false;
  std::optional<std::size_t> first_call;
};

}  // namespace warpgauge
