#pragma once

#include "base/files.hpp"
#include "capture/kernel_name.hpp"

namespace warpgauge {

struct Compilation {
  Path source;       // CUDA C++, PTX or a cubin
  std::string arch;  // such as sm_90a, unless `flags` choose one
  Strings flags;
};
// Throws InputError with the compiler's complaint.
void compile_to_cubin(const Compilation& job, const Path& cubin);
// The source and its headers, after `compile_to_cubin` has run, even if it found an error in one of them.
std::vector<Path> files_read_for(const Compilation& job, const Path& cubin);

// The mangled name of the cubin's kernel that is `wanted` by any of its names, or else that stands for `original`.
// Throws InputError unless there is exactly one.
std::string kernel_in(const Path& cubin, const std::string& wanted, const KernelName& original);

}  // namespace warpgauge
