#pragma once

// What the command line needs of the driver and CUPTI. No NVIDIA header is included here; a build without the toolkit
// has a stand-in whose functions say so. Failures are MeasureErrors.

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "capture/capture.hpp"
#include "collect/cupti/counters/chip_counters.hpp"

namespace warpgauge {

bool built_with_cuda();
bool built_with_nvtx();
Strings known_chips();
std::unique_ptr<ChipCounters> open_chip(const std::string& chip);
// "13.0.1 (/path/libcupti.so.13)".
std::string cupti_in_use();

// Only starting CUDA tells for sure. That takes a while, and no child that is forked afterwards can use CUDA.
enum class GpuProbe { without_starting_cuda, starting_cuda_if_unlikely, starting_cuda_if_in_doubt, starting_cuda };
// Why nothing can be measured here, if so.
std::optional<std::string> why_no_gpu(GpuProbe probe = GpuProbe::starting_cuda_if_in_doubt);
std::vector<DeviceInfo> list_devices();
// Runs a counter pass on the device, and returns the failure with its remedy, if there is one.
std::optional<std::string> try_counters(int ordinal, const std::string& counter);

// Adds source lines to the instructions, for when there is no nvdisasm. It cannot follow inlined calls.
void add_lines_without_disassembler(std::string_view cubin, FunctionCode& function);

}  // namespace warpgauge
