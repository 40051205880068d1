#include "view/occupancy_curves.hpp"

namespace warpgauge {
namespace {

constexpr double most_registers = 255;

OccupancyCurve occupancy_curve(const OccupancyModel& sm, BlockNeeds needs, double BlockNeeds::*varied, double step,
                               double most) {
  constexpr double most_steps = 4096;
  OccupancyCurve curve{{needs.*varied, sm.occupancy(needs)}, {}};
  const auto at = [&](int index) {
    needs.*varied = index * step;
    return sm.occupancy(needs);
  };
  const int first = varied == &BlockNeeds::shared_bytes ? 0 : 1;
  const auto last = static_cast<int>(std::min(most / step, most_steps));
  for (int i = first; i <= last; ++i) {
    if (i == first || i == last || at(i) != at(i - 1) || at(i) != at(i + 1)) curve.points.emplace_back(i * step, at(i));
  }
  return curve;
}

}  // namespace

OccupancyCurves::OccupancyCurves(const OccupancyModel& sm, const BlockNeeds& needs)
    : registers(occupancy_curve(sm, needs, &BlockNeeds::registers_per_thread, 1, most_registers)),
      shared(occupancy_curve(sm, needs, &BlockNeeds::shared_bytes, sm.shared_granule, sm.max_block_shared)),
      threads(occupancy_curve(sm, needs, &BlockNeeds::threads, sm.warp_size, sm.max_block_threads)) {}

}  // namespace warpgauge
