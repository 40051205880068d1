#include "view/program/launches.hpp"

#include "analysis/metrics/units.hpp"
#include "capture/kernel_name.hpp"

namespace warpgauge {

std::string idle_sentence(const TimelineSummary& timeline) {
  return concat("The GPU was idle for ", format_quantity(timeline.idle_share, "share"), " of the ",
                format_time(timeline.span), " from its first work to its last.",
                timeline.overhead_bound
                    ? " It waits longer between launches than it works, so faster kernels will gain little. "
                      "Launch fewer and larger kernels, or use a CUDA graph."
                    : "");
}

std::string overlap_sentence(const TimelineSummary& timeline) {
  return concat("Streams overlapped for ", format_quantity(timeline.stream_overlap, "share"), " of the busy time",
                timeline.copies.empty() ? "."
                                        : concat(", and kernels hid ", format_quantity(timeline.copy_overlap, "share"),
                                                 " of the copying."));
}

Strings waiting_notes(const TimelineSummary& timeline) {
  Strings notes;
  for (const auto& row : timeline.kernels) {
    if (row.waiting == 0) continue;
    notes.push_back(concat(KernelName(row.name).brief, " started early, as a dependent launch, and waited ",
                           format_time(row.waiting), " for the kernel before it. That is not counted in its time."));
  }
  return notes;
}

}  // namespace warpgauge
