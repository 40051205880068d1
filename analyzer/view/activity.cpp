#include "view/activity.hpp"

#include "analysis/metrics/units.hpp"

namespace warpgauge {

std::string stall_text(const Activity& activity) { return replace_all(activity.main_stall(), "_", " "); }

std::string excess_text(const Activity& activity) {
  Strings parts;
  if (activity.excess_sectors > 0) parts.push_back(format_quantity(activity.excess_sectors, "sector"));
  if (activity.excess_wavefronts > 0) parts.push_back(format_quantity(activity.excess_wavefronts, "wavefront"));
  return join(parts, ", ");
}

}  // namespace warpgauge
