#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/files.hpp"

namespace warpgauge {

// Where a CUDA toolkit may be installed, best first.
std::vector<Path> toolkit_roots();
// Folders of Python wheels that contain parts of the CUDA toolkit. warpgauge's Python package passes them to the
// executable in WARPGAUGE_WHEELS, and to the shared library through `set_wheel_roots`.
std::vector<Path> wheel_roots();
void set_wheel_roots(std::vector<Path> roots);

// Finds nvdisasm, cuobjdump or nvcc. WARPGAUGE_TOOL_DIR, if set, is the only place searched.
std::optional<Path> find_toolkit_program(const std::string& name);

}  // namespace warpgauge
