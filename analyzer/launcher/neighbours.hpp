#pragma once

#include <string>

namespace warpgauge {

// Takes about 20 ms and the dynamic loader's lock, the first time. `gpu_is_shared` does it if nothing else has.
void load_nvml();

// Whether more than one process computes on the GPU. False if NVML cannot say.
bool gpu_is_shared(const std::string& uuid);

}  // namespace warpgauge
