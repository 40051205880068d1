#pragma once

#include "capture/capture.hpp"

namespace warpgauge {

// The chip's name stays empty if the profiler cannot start.
DeviceInfo read_device_info(int ordinal);
void start_profiler();

}  // namespace warpgauge
