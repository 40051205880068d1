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
// Finds the library of the Compute Sanitizer API. WARPGAUGE_SANITIZER, if set, names it.
std::optional<Path> find_sanitizer_library();
inline constexpr const char* no_sanitizer_library =
    "The CUDA toolkit's libsanitizer-public.so was not found. Install its package cuda-sanitizer or "
    "cuda-sanitizer-api, or name the file in WARPGAUGE_SANITIZER.";

}  // namespace warpgauge
