#include "analysis/program/timeline.hpp"

namespace warpgauge {
namespace {

constexpr double longest_launch_gap_ns = 1e6;
constexpr double overhead_bound_idle_share = 0.5;

std::vector<TimelineSummary::Row> by_total(std::map<std::string, TimelineSummary::Row>& rows, double all_time) {
  std::vector<TimelineSummary::Row> sorted;
  for (auto& [name, row] : rows) {
    row.name = name;
    row.share = all_time > 0 ? row.total / all_time : 0;
    sorted.push_back(row);
  }
  std::stable_sort(sorted.begin(), sorted.end(), [](const auto& a, const auto& b) { return a.total > b.total; });
  return sorted;
}

}  // namespace

TimelineSummary::TimelineSummary(const std::vector<DeviceWork>& devices) {
  std::map<std::string, Row> kernel_rows;
  std::map<std::string, Row> copy_rows;
  double all_time = 0;
  double busy = 0;
  double several = 0;
  double copying = 0;
  double hidden_copying = 0;
  double short_gaps = 0;
  for (const DeviceWork& device : devices) {
    for (const Work& work : device.work) {
      const double duration = work.duration();
      all_time += duration;
      if (!work.chosen) continue;
      Row& row = (work.is_kernel() ? kernel_rows : copy_rows)[work.name()];
      row.shortest = row.calls++ == 0 ? duration : std::min(row.shortest, duration);
      row.longest = std::max(row.longest, duration);
      row.total += duration;
      row.waiting += static_cast<double>(work.start - work.event->start);
      row.bytes += static_cast<double>(work.event->bytes);
    }
    for_each_stretch(device, [&](const Stretch& now) {
      const double time = now.duration();
      span += time;
      busy += now.is_gap() ? 0 : time;
      several += now.kernels + now.copies > 1 ? time : 0;
      copying += now.copies > 0 ? time : 0;
      hidden_copying += now.copies > 0 && now.kernels > 0 ? time : 0;
      short_gaps += now.is_gap() && time < longest_launch_gap_ns ? time : 0;
    });
  }
  kernels = by_total(kernel_rows, all_time);
  copies = by_total(copy_rows, all_time);
  if (busy == 0) return;
  idle_share = 1 - busy / span;
  copy_overlap = copying > 0 ? hidden_copying / copying : 0;
  stream_overlap = several / busy;
  // Count only short gaps as launch overhead. Long ones are start-up or host computation, which no change to the
  // launches would shorten.
  overhead_bound = short_gaps / (short_gaps + busy) > overhead_bound_idle_share;
}

}  // namespace warpgauge
