#pragma once

namespace warpgauge {

// The release, such as "0.2.0".
const char* version();

}  // namespace warpgauge
