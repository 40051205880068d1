#include "base/version.hpp"

namespace warpgauge {

const char* version() { return WARPGAUGE_VERSION; }

}  // namespace warpgauge
