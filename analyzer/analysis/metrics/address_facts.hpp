#pragma once

#include "analysis/metrics/launch_facts.hpp"

namespace warpgauge {

// The launch__* values that the address probe gives.
Facts address_facts(const Addresses& addresses, const DeviceInfo& device);

// For each SM that ran a block, the times during which it had one: sorted, and apart from one another.
std::map<std::uint32_t, std::vector<BlockRun>> busy_times(std::vector<BlockRun> blocks);

}  // namespace warpgauge
