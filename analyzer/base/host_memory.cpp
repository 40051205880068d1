#include "base/host_memory.hpp"

#include <algorithm>
#include <sstream>

#include "base/debug_log.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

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

std::vector<HostMapping> host_mappings() {
  std::vector<HostMapping> mappings;
  for (const auto& line : lines_of(read_file("/proc/self/maps", std::size_t{64} << 20U))) {
    std::istringstream fields(line);
    auto& [start, end, access, file] = mappings.emplace_back();
    char dash = 0;
    std::string ignored;
    std::getline(fields >> std::hex >> start >> dash >> end >> access >> ignored >> ignored >> ignored >> std::ws,
                 file);
  }
  return mappings;
}

std::string mapped_file_at(std::uint64_t address) {
  for (const HostMapping& mapping : host_mappings()) {
    if (address >= mapping.start && address < mapping.end) return mapping.file;
  }
  return "";
}

}  // namespace warpgauge
