#pragma once

#include <string>

namespace warpgauge {

// Whether more than one process computes on the GPU. False if NVML cannot say. The first call takes about 20 ms.
bool gpu_is_shared(const std::string& uuid);

}  // namespace warpgauge
