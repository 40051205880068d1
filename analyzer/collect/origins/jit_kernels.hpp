#pragma once

// What Triton and CuPy know of a kernel that they are launching on this thread. All are empty for any other kernel.

#include <map>
#include <string>

namespace warpgauge::python {

// "BLOCK=128, num_warps=4, num_stages=3".
std::string triton_settings();

// The tensors among the launch's arguments, by parameter, each as "float32 [64, 32], strides (1, 64)".
std::map<std::string, std::string> triton_tensors();

// The CUDA C++ of the RawKernel that has this CUfunction. CuPy deletes the file that it compiles.
std::string cupy_source(const void* function);

}  // namespace warpgauge::python
