#pragma once

// Decides who wrote a kernel, from the shared object that launched it. The kernel's name is used only if that object is
// unknown, or is the executable itself, which may have linked a library statically.

#include <optional>
#include <string>

#include "base/text.hpp"
#include "capture/kernel_name.hpp"

namespace warpgauge {

// The file name of a shared object: an empty string for the executable itself, and nullopt if unknown.
using Library = std::optional<std::string>;

// Whether the file is one of NVIDIA's closed-source libraries, such as cuBLAS or cuDNN. Their licence forbids
// disassembling, copying and modifying their code.
bool is_closed_library(const std::string& file_name);
// Also the driver, the runtime, their tools, and open libraries such as NCCL and cuDF.
bool is_nvidia_library(const std::string& file_name);
bool is_cupy(const Library& library);
bool is_closed_kernel(const Library& library, const std::string& mangled);
// True for the kernels of the closed libraries, and for those of PyTorch, torch.compile, CuPy and FlashAttention.
bool is_library_kernel(const Library& library, const KernelName& name);

// Whether CUPTI collects this counter by running an instrumented copy of the kernel.
bool patches_the_kernel(const std::string& counter);
Strings without_patching(Strings counters);

}  // namespace warpgauge
