#pragma once

#include <cstdint>

namespace warpgauge {

// What this process could still take of the host's memory, within its control group's limit.
std::uint64_t available_host_bytes();

}  // namespace warpgauge
