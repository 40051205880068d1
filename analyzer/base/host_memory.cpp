#include "base/host_memory.hpp"

#include <algorithm>

#include "base/debug_log.hpp"
#include "base/files.hpp"

namespace warpgauge {
namespace {

std::optional<double> number_after(const Path& file, std::string_view key) {
  std::optional<double> number;
  log_failure([&] {
    for (const auto& line : lines_of(read_file(file, std::size_t{1} << 20U))) {
      if (!number && line.starts_with(key)) number = parse_number(split(trim(line.substr(key.size())), ' ').front());
    }
  });
  return number;
}

}  // namespace

std::uint64_t available_host_bytes() {
  double free = number_after("/proc/meminfo", "MemAvailable:").value_or(0) * 1024;
  if (const auto limit = number_after("/sys/fs/cgroup/memory.max", "")) {
    free = std::min(free, *limit - number_after("/sys/fs/cgroup/memory.stat", "anon ").value_or(0));
  }
  return static_cast<std::uint64_t>(std::max(free, 0.0));
}

}  // namespace warpgauge
