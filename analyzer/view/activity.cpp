#include "view/activity.hpp"

#include "analysis/metrics/units.hpp"
#include "analysis/source/code_notes.hpp"

namespace warpgauge {

const std::string& wait_id(Wait wait) {
  static const Strings ids{"data", "free_stage", "other_mbarrier", "mma", "block", "loads"};
  return ids[static_cast<std::size_t>(wait)];
}

std::string wait_text(Wait wait) {
  switch (wait) {
    case Wait::data: return "wait for data";
    case Wait::free_stage: return "wait for a free stage";
    case Wait::other_mbarrier: return "wait on another mbarrier";
    case Wait::mma: return "wait for the MMA";
    case Wait::block: return "wait for the block";
    case Wait::loads: break;
  }
  return "wait for own loads";
}

std::string stall_text(const Activity& activity) {
  const std::string stall = activity.main_stall();
  double on_mbarriers = 0;
  for (const auto& [wait, samples] : activity.waits) {
    // For the block and for loads, the hardware's reason is the right name.
    if (wait == Wait::block || wait == Wait::loads) continue;
    if (samples >= activity.stalls.at(stall)) return wait_text(wait);
    if (wait != Wait::mma) on_mbarriers += samples;
  }
  // The line of a helper function can hold the waits of several roles.
  if (on_mbarriers > 0 && 2 * on_mbarriers >= activity.samples) return "wait on mbarriers";
  return replace_all(stall, "_", " ");
}

std::string lineless_text(const SourceProfile& source) {
  constexpr double least_share = 0.005;
  if (source.code->lines.empty() || source.samples_without_line <= least_share * source.total.samples) return "";
  return concat(format_quantity(source.samples_without_line / source.total.samples, "share"),
                " of the samples are at instructions that have no source line.");
}

Strings listing_notes(const SourceProfile& source) {
  Strings notes = code_notes(*source.code);
  if (std::string lineless = lineless_text(source); !lineless.empty()) notes.push_back(std::move(lineless));
  return notes;
}

std::string excess_text(const Activity& activity) {
  Strings parts;
  if (activity.excess_sectors > 0) parts.push_back(format_quantity(activity.excess_sectors, "sector"));
  if (activity.excess_wavefronts > 0) parts.push_back(format_quantity(activity.excess_wavefronts, "wavefront"));
  return join(parts, ", ");
}

}  // namespace warpgauge
