#pragma once

// Short texts that several reports share.

#include "analysis/kernel/report.hpp"

namespace warpgauge {

// The last part of a path.
std::string file_name(const std::string& path);
// "file:line", or "" without a file.
std::string place_text(const std::string& file, std::uint32_t line);
// "sum.cu:13", without the file's folders.
std::string line_name(const std::string& path, std::uint32_t line);
// "1,024".
std::string count_text(std::uint64_t count);
// "n/a" for a missing time.
std::string time_text(const std::optional<double>& ns);
const std::string& severity_name(Severity severity);
const std::string& basis_name(Basis basis);
// "NVIDIA H100 (GH100)", once for each kind of GPU.
Strings device_names(const Report& report);

}  // namespace warpgauge
