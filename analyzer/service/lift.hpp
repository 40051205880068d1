#pragma once

#include "capsule/capsule.hpp"
#include "service/measurement.hpp"

namespace warpgauge {

struct Lifted {
  Capsule capsule;
  std::string program_failure;  // completes "the program ..."; empty if it succeeded
};

// Writes the first selected launch to `file`, once a runner has reproduced its result. Otherwise it throws Error, and
// leaves an earlier file of that name as it is.
Lifted lift(const Invocation& program, Settings settings, const Path& file, bool all_memory);

}  // namespace warpgauge
