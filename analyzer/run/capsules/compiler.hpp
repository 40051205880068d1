#pragma once

#include "base/files.hpp"
#include "capture/kernel_name.hpp"

namespace warpgauge {

struct Compilation {
  Path source;       // CUDA C++, PTX or a cubin
  std::string arch;  // such as sm_90a, unless `flags` choose one
  Strings flags;
};
// Writes the cubin, and gives the files that it was made from. Throws InputError with the compiler's complaint.
std::vector<Path> compile_to_cubin(const Compilation& job, const Path& cubin);

// The mangled name of the cubin's kernel that is `wanted` by any of its names, or else that stands for `original`.
// Throws InputError unless there is exactly one.
std::string kernel_in(const Path& cubin, const std::string& wanted, const KernelName& original);

}  // namespace warpgauge
