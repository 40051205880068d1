#pragma once

#include "analysis/kernel/report.hpp"
#include "analysis/source/role_profile.hpp"

namespace warpgauge {

// The warp roles of a pipelined kernel and what each waits for, in words.
struct RolesView {
  struct Part {
    double share;                              // of the role's samples
    std::string amount, name, place;           // "31.0%", "wait for data", "gemm.cu:12 from line 80"
    std::optional<RoleProfile::Waiting> wait;  // nullopt for the rest of the time
    std::string kind = "at-work";              // chooses its colour
  };
  struct Role {
    std::string title;        // "loads: 4 warps of each block, 24 registers"
    std::vector<Part> parts;  // empty without samples
    std::string phases;       // a sentence, or ""
  };

  RolesView(const Report& report, const LaunchReport& launch);

  // Empty if there is nothing to say. With samples, the last is the tensor cores: busy, or idle in each phase.
  std::vector<Role> roles;
  std::string remark;
};

}  // namespace warpgauge
