#pragma once

// A capsule in the place of a program.

#include "capsule/capsule_file.hpp"
#include "capsule/runner_protocol.hpp"
#include "run/measure.hpp"

namespace warpgauge {

// Measures the variants in a runner, in their order, as the launches of a program. The first must be the capsule's own.
Capture measure_variants(const Catalog& catalog, const Contents& contents, const Settings& settings, const Path& file,
                         const Capsule& capsule, const std::vector<Variant>& variants, const SpawnOptions& spawn);

// What `measure` is for a program. The command must be the capsule's file alone.
Capture measure_capsule(const Catalog& catalog, const Contents& contents, const Settings& settings,
                        const Strings& command, const SpawnOptions& spawn);
bool names_a_capsule(const Strings& command, const Path& folder);

// What each argument points to, by the kernel's signature; empty if its name has none.
std::vector<ElementType> argument_types_of(const Capsule& capsule);

}  // namespace warpgauge
