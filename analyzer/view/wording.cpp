#include "view/wording.hpp"

#include "analysis/metrics/units.hpp"

namespace warpgauge {

std::string file_name(const std::string& path) { return path.substr(path.rfind('/') + 1); }

std::string place_text(const std::string& file, std::uint32_t line) {
  return file.empty() ? "" : concat(file, ':', line);
}

std::string line_name(const std::string& path, std::uint32_t line) { return concat(file_name(path), ':', line); }

std::string count_text(std::uint64_t count) { return format_quantity(static_cast<double>(count), ""); }

std::string time_text(const std::optional<double>& ns) { return ns ? format_time(*ns) : "n/a"; }

const std::string& basis_name(Basis basis) { return basis_names[static_cast<std::size_t>(basis)]; }

const std::string& severity_name(Severity severity) { return severity_names[static_cast<std::size_t>(severity)]; }

Strings device_names(const Report& report) {
  Strings names;
  for (const DeviceInfo& device : report.capture.devices)
    add_once(names, concat(device.name, device.chip.empty() ? "" : " (" + device.chip + ")"));
  return names;
}

}  // namespace warpgauge
