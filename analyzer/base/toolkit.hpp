#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/files.hpp"

namespace warpgauge {

// Where a CUDA toolkit may be installed, best first.
std::vector<Path> toolkit_roots();
// Folders of Python packages that hold parts of a toolkit. Our own package names them: to the command in
// WARPGAUGE_WHEELS, and to the library through `set_wheel_roots`.
std::vector<Path> wheel_roots();
void set_wheel_roots(std::vector<Path> roots);

// Finds nvdisasm, cuobjdump or nvcc. WARPGAUGE_TOOL_DIR, if set, is the only place searched.
std::optional<Path> find_toolkit_program(const std::string& name);

}  // namespace warpgauge
