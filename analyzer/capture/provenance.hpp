#pragma once

// Whose kernel is it? The shared object that launched it decides. Its name counts only where that object is the program
// itself, which may have linked a library statically, or is not known.

#include <optional>
#include <string>

#include "base/text.hpp"
#include "capture/kernel_name.hpp"

namespace warpgauge {

// The file name of a shared object; empty for the program itself.
using Library = std::optional<std::string>;

// cuBLAS, cuDNN and their kin. NVIDIA's licence forbids disassembling, copying and modifying their code.
bool is_closed_library(const std::string& file_name);
bool is_closed_kernel(const Library& library, const std::string& mangled);
// Also true for those of PyTorch, torch.compile, CuPy and flash attention.
bool is_library_kernel(const Library& library, const KernelName& name);

// CUPTI collects these counters by running a patched copy of the kernel.
bool patches_the_kernel(const std::string& counter);
Strings without_patching(Strings counters);

}  // namespace warpgauge
