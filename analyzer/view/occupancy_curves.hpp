#pragma once

#include <utility>
#include <vector>

#include "analysis/metrics/launch_facts.hpp"

namespace warpgauge {

// The theoretical occupancy as one of a block's needs varies.
struct OccupancyCurve {
  using Point = std::pair<double, double>;  // the need, and the occupancy
  Point here;                               // the launch itself
  std::vector<Point> points;                // of a flat stretch, only its ends
};

struct OccupancyCurves {
  OccupancyCurves(const OccupancyModel& sm, const BlockNeeds& needs);

  OccupancyCurve registers, shared, threads;
};

}  // namespace warpgauge
