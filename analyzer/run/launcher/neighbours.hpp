#pragma once

#include <string>

namespace warpgauge {

// Whether more than one process computes on the GPU. False if NVML cannot say. Only the first call takes about 20 ms,
// and the dynamic loader's lock.
bool gpu_is_shared(const std::string& uuid);

}  // namespace warpgauge
