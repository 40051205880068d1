#pragma once

#include <cstdint>

namespace warpgauge {

// The host memory that this process can still allocate, within the limit of its cgroup.
std::uint64_t available_host_bytes();

}  // namespace warpgauge
