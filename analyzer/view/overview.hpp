#pragma once

// What a report says about its launches as a whole.

#include "analysis/kernel/report.hpp"

namespace warpgauge {

// The few launches that have the most time to save, or "".
std::string largest_gains_text(const Report& report);
// The range of the kernel's durations, as a share of their median.
std::string spread_text(const KernelSummary& kernel);
// The rank of its slowest launch, or else that launch's id.
std::string slowest_text(const KernelSummary& kernel);
// Every launch; or, `per_kernel`, the slowest of each kernel.
std::vector<const LaunchReport*> reported_launches(const Report& report, const std::vector<KernelSummary>& kernels,
                                                   bool per_kernel);

}  // namespace warpgauge
