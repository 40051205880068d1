#pragma once

#include "capture/capture.hpp"

namespace warpgauge {

// The chip's name stays empty if the profiler cannot start.
// What the driver says, without CUPTI.
DeviceInfo identify_device(int ordinal);
DeviceInfo read_device_info(int ordinal);
void start_profiler();

}  // namespace warpgauge
