#include "analysis/timeline.hpp"

#include <cstring>

namespace warpgauge {
namespace {

constexpr double longest_launch_gap_ns = 1e6;
constexpr double overhead_bound_idle_share = 0.5;

struct Edge {
  std::uint64_t time;
  int kernels, copies;
  bool operator<(const Edge& other) const { return time < other.time; }
};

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

TimelineSummary::TimelineSummary(const std::vector<message::Timeline>& timelines,
                                 const std::function<bool(const std::string&)>& keep) {
  std::map<std::string, Row> kernel_rows;
  std::map<std::string, Row> copy_rows;
  std::map<std::uint32_t, std::vector<Edge>> edges;
  double all_time = 0;

  for (const auto& timeline : timelines) {
    for (std::size_t at = 0; at + sizeof(message::Interval) <= timeline.bytes.size(); at += sizeof(message::Interval)) {
      message::Interval interval{};
      std::memcpy(&interval, &timeline.bytes[at], sizeof interval);
      const int is_kernel = interval.activity == message::Activity::kernel ? 1 : 0;
      const auto duration = static_cast<double>(interval.end - interval.start);
      Row& row = (is_kernel != 0 ? kernel_rows : copy_rows)[timeline.names.at(interval.name)];
      row.shortest = row.calls++ == 0 ? duration : std::min(row.shortest, duration);
      row.longest = std::max(row.longest, duration);
      row.total += duration;
      row.bytes += static_cast<double>(interval.bytes);
      all_time += duration;

      edges[interval.device].push_back({interval.start, is_kernel, 1 - is_kernel});
      edges[interval.device].push_back({interval.end, -is_kernel, is_kernel - 1});
    }
  }
  std::erase_if(kernel_rows, [&keep](const auto& entry) { return !keep(entry.first); });
  kernels = by_total(kernel_rows, all_time);
  copies = by_total(copy_rows, all_time);

  double busy = 0;
  double several = 0;
  double copying = 0;
  double hidden_copying = 0;
  double short_gaps = 0;
  for (auto& [device, changes] : edges) {
    std::sort(changes.begin(), changes.end());
    Edge now{changes.front().time, 0, 0};
    for (const Edge& edge : changes) {
      const auto stretch = static_cast<double>(edge.time - now.time);
      span += stretch;
      busy += now.kernels + now.copies > 0 ? stretch : 0;
      several += now.kernels + now.copies > 1 ? stretch : 0;
      copying += now.copies > 0 ? stretch : 0;
      hidden_copying += now.copies > 0 && now.kernels > 0 ? stretch : 0;
      short_gaps += now.kernels + now.copies == 0 && stretch < longest_launch_gap_ns ? stretch : 0;
      now = {edge.time, now.kernels + edge.kernels, now.copies + edge.copies};
    }
  }
  if (busy == 0) return;
  idle_share = 1 - busy / span;
  copy_overlap = copying > 0 ? hidden_copying / copying : 0;
  stream_overlap = several / busy;
  // Long pauses are start-up or the host's own work, which no change to the launches would shorten.
  overhead_bound = short_gaps / (short_gaps + busy) > overhead_bound_idle_share;
}

}  // namespace warpgauge
