#include "teaching/traced_lesson.hpp"

namespace warpgauge {

void add_launches_of_ranges(const Catalog& catalog, Capture& capture) {
  for (std::size_t word = 1; word < capture.command.size() && !capture.devices.empty(); ++word) {
    capture.traced.nvtx_include = {capture.command[word]};
    const ProgramReport range(catalog, capture);
    if (range.jobs.empty()) continue;
    std::map<std::string, double> facts;
    for (const auto& [name, use] : range.uses) {
      facts[concat("program__", name, "_time")] = use.ns;
      facts[concat("program__", name, "_count")] = static_cast<double>(use.count);
    }
    const KernelShape& shape = range.jobs.front().first().shape();
    capture.launches.push_back(
        {.mangled = shape.mangled, .grid = shape.grid, .block = shape.block, .facts = Values::from(facts)});
  }
}

StreamChart chart_of_range(const Catalog& catalog, const Capture& capture, const std::string& range) {
  constexpr std::size_t width = 64;
  Capture chosen = capture;
  chosen.traced.nvtx_include = {range};
  const ProgramReport program(catalog, chosen);
  const Lanes lanes(program);
  StreamChart chart;
  for (const Lanes::Lane& lane : lanes.lanes) {
    if (lane.items.front().event->is_on_gpu()) chart.emplace_back(lane.title, lanes.busy_shares(lane, width));
  }
  return chart;
}

}  // namespace warpgauge
