#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace warpgauge {

// The host memory that this process can still allocate, within the limit of its cgroup.
std::uint64_t available_host_bytes();

// A line of /proc/self/maps.
struct HostMapping {
  std::uint64_t start = 0, end = 0;
  std::string access, file;
};
std::vector<HostMapping> host_mappings();
std::string mapped_file_at(std::uint64_t address);

}  // namespace warpgauge
