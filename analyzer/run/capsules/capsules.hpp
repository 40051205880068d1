#pragma once

// A capsule in the place of a program.

#include "capsule/capsule_file.hpp"
#include "protocol/runner_messages.hpp"
#include "run/measure.hpp"

namespace warpgauge {

// What `measure` is for a program. The command must be the capsule's file alone.
Capture measure_capsule(const Catalog& catalog, const Contents& contents, const Settings& settings,
                        const Strings& command, const SpawnOptions& spawn);
bool names_a_capsule(const Strings& command, const Path& folder);

// What each argument points to, by the kernel's signature; empty if its name has none.
std::vector<ElementType> argument_types_of(const Capsule& capsule);

}  // namespace warpgauge
