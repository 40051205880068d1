#pragma once

#include <array>

#include "analysis/source/source_profile.hpp"

namespace warpgauge {

// What one group of a pipelined kernel's warps did in a launch. Shares are of the role's own samples.
struct RoleProfile {
  struct Waiting {
    Wait kind;
    double share;
    std::size_t row;  // the instruction with the most of this waiting
  };

  std::string name;
  std::optional<double> warps;      // that take the role in the average block
  std::optional<double> registers;  // that each thread asks for with setmaxnreg
  std::vector<std::size_t> lines;
  double samples = 0;
  std::vector<Waiting> waits;                   // the longest first
  std::optional<std::array<double, 3>> phases;  // indexed by Phase; only for a role with samples in a main loop
};

// The roles of a kernel with mbarriers or warpgroup MMA, and last the code that belongs to no role: "common code", or
// "all warps" if the warps do not part. Empty for any other kernel.
std::vector<RoleProfile> role_profiles(const SourceProfile& source, const Launch& launch);

// The shares of an SM's active time in which its tensor cores are idle, indexed by Phase. `busy` is the share in which
// they are not. They are taken to be idle whenever a multiplying warp is outside the main loop, as far as there is idle
// time; if other warps multiply meanwhile, the prologue's and the epilogue's shares are upper bounds. Nullopt without
// samples in a main loop.
std::optional<std::array<double, 3>> tensor_idle_by_phase(const std::vector<RoleProfile>& roles, const Value& busy);

}  // namespace warpgauge
