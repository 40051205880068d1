#pragma once

#include "analysis/source/source_profile.hpp"

namespace warpgauge {

// The launch__* values that bound how much memory a launch's loads and stores can reach. One has no value if an address
// cannot be traced to an argument. `source` may be null.
std::map<std::string, std::optional<double>> reach_facts(const Launch& launch, const SourceProfile* source);

}  // namespace warpgauge
