#pragma once

#include <string>

namespace warpgauge {

// Whether more than one compute process is using the GPU. False if NVML cannot say. The first call loads NVML, which
// takes about 20 ms and the dynamic loader's lock.
bool gpu_is_shared(const std::string& uuid);

}  // namespace warpgauge
