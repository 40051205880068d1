#pragma once

#include <string>

namespace warpgauge {

// Takes about 20 ms and the dynamic loader's lock, once. The first `gpu_is_shared` would do that otherwise.
void load_nvml();
// Whether more compute processes than ours are using the GPU. False if NVML cannot say.
bool gpu_is_shared(const std::string& uuid, unsigned our_processes);

}  // namespace warpgauge
