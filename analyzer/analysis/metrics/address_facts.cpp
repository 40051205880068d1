#include "analysis/metrics/address_facts.hpp"

namespace warpgauge {

std::map<std::uint32_t, std::vector<BlockRun>> busy_times(std::vector<BlockRun> blocks) {
  std::sort(blocks.begin(), blocks.end(), [](const BlockRun& a, const BlockRun& b) { return a.start < b.start; });
  std::map<std::uint32_t, std::vector<BlockRun>> by_sm;
  for (const BlockRun& block : blocks) {
    std::vector<BlockRun>& times = by_sm[block.sm];
    if (times.empty() || block.start > times.back().end) times.push_back(block);
    times.back().end = std::max(times.back().end, block.end);
  }
  return by_sm;
}

Facts address_facts(const Addresses& addresses, const DeviceInfo& device) {
  Facts facts;
  if (addresses.read) facts["launch__footprint_read"] = static_cast<double>(*addresses.read);
  if (addresses.written) facts["launch__footprint_written"] = static_cast<double>(*addresses.written);
  double all = 0;
  double busiest = 0;
  for (const auto& [sm, times] : busy_times(addresses.blocks)) {
    double busy = 0;
    for (const BlockRun& time : times) busy += static_cast<double>(time.end - time.start);
    all += busy;
    busiest = std::max(busiest, busy);
  }
  const double sms = device.facts.find("device__attribute_multiprocessor_count").value_or(0);
  if (busiest > 0 && sms > 0) facts["launch__block_balance"] = all / sms / busiest;
  return facts;
}

}  // namespace warpgauge
