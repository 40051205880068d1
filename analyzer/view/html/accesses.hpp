#pragma once

#include "view/accesses.hpp"
#include "view/html/pool.hpp"

namespace warpgauge {

// The data of web/shared/lanes.js.
Json lane_pictures_data(const std::vector<LanePicture>& pictures);

// The data of web/report/accesses.js. Each is null if the launch has none.
Json accesses_data(const LaunchReport& launch);
Json blocks_data(const LaunchReport& launch);

}  // namespace warpgauge
