#include "analysis/metrics/launch_facts.hpp"

#include <cmath>

namespace warpgauge {
namespace {

// From compute capability 7.5 on, an SM has four sub-partitions, each of which allocates registers to its warps in
// units of 256.
constexpr double partitions = 4;
constexpr double register_granule = 256;
constexpr int most_registers = 255;
constexpr int fewest_registers = 16;

double round_up(double value, double step) { return std::ceil(value / step) * step; }

void add_next_steps(Facts& facts, const OccupancyModel& sm, const BlockNeeds& needs, double blocks) {
  for (int registers = std::min(most_registers, static_cast<int>(needs.registers_per_thread));
       registers >= fewest_registers; --registers) {
    if (sm.blocks_by_registers({needs.threads, static_cast<double>(registers), 0}) <= blocks) continue;
    facts["launch__occupancy_next_registers"] = registers;
    break;
  }
  const double shared =
      std::floor(sm.shared / (blocks + 1) / sm.shared_granule) * sm.shared_granule - sm.reserved_shared;
  if (shared >= 0) facts["launch__occupancy_next_shared_mem"] = shared;

  BlockNeeds best = needs;
  for (int warps = 1; warps * sm.warp_size <= sm.max_block_threads && warps <= 64; ++warps) {
    const BlockNeeds other{warps * sm.warp_size, needs.registers_per_thread, needs.shared_bytes};
    const bool nearer = std::abs(other.threads - needs.threads) < std::abs(best.threads - needs.threads);
    if (sm.occupancy(other) > sm.occupancy(best) || (sm.occupancy(other) == sm.occupancy(best) && nearer)) best = other;
  }
  facts["launch__occupancy_best_block_size"] = best.threads;
  facts["launch__occupancy_at_best_block_size"] = sm.occupancy(best);
}

}  // namespace

double volume(const Dim3& size) { return static_cast<double>(size[0]) * size[1] * size[2]; }

std::optional<OccupancyModel> OccupancyModel::of(const DeviceInfo& device) {
  bool complete = true;
  const auto get = [&](const char* name, double least = 1) {
    const double value = device.facts.find(concat("device__attribute_", name)).value_or(-1);
    complete = complete && value >= least && value < 1e9;
    return value;
  };
  const OccupancyModel model{get("warp_size"),
                             get("max_threads_per_multiprocessor"),
                             get("max_blocks_per_multiprocessor"),
                             get("max_registers_per_multiprocessor"),
                             get("max_shared_memory_per_multiprocessor"),
                             get("reserved_shared_memory_per_block", 0),
                             get("max_threads_per_block"),
                             get("max_shared_memory_per_block_optin"),
                             get("multiprocessor_count"),
                             get("compute_capability_major") >= 8 ? 128.0 : 256.0};
  return complete ? std::optional(model) : std::nullopt;
}

double OccupancyModel::warps(const BlockNeeds& needs) const { return std::ceil(needs.threads / warp_size); }

double OccupancyModel::allocated_shared(const BlockNeeds& needs) const {
  return round_up(needs.shared_bytes + reserved_shared, shared_granule);
}

double OccupancyModel::blocks_by_registers(const BlockNeeds& needs) const {
  const double per_warp = round_up(std::max(needs.registers_per_thread, 1.0) * warp_size, register_granule);
  return std::floor(std::floor(registers / partitions / per_warp) * partitions / warps(needs));
}

double OccupancyModel::blocks_by_shared(const BlockNeeds& needs) const {
  const double each = std::max(allocated_shared(needs), shared_granule);
  // The SM uses the smallest supported shared-memory size that holds both the requested carve-out and one block. On
  // compute capability 7.5, which reserves no shared memory, the smallest size is 32 KiB.
  for (const double kib : {8, 16, 32, 64, 100, 132, 164, 196}) {
    const double size = kib * 1024;
    if (size < shared && size >= std::max(carveout * shared, each) && (kib >= 32 || reserved_shared > 0))
      return std::floor(size / each);
  }
  return std::floor(shared / each);
}

double OccupancyModel::blocks_by_warps(const BlockNeeds& needs) const {
  return std::floor(max_threads / warp_size / warps(needs));
}

double OccupancyModel::blocks(const BlockNeeds& needs) const {
  return std::min({blocks_by_registers(needs), blocks_by_shared(needs), blocks_by_warps(needs), block_slots});
}

double OccupancyModel::occupancy(const BlockNeeds& needs) const {
  return blocks(needs) * warps(needs) * warp_size / max_threads;
}

std::optional<BlockNeeds> needs_of(const Launch& launch) {
  const double registers = launch.facts.find("launch__registers_per_thread").value_or(-1);
  const double shared = launch.facts.find("launch__shared_mem_per_block_static").value_or(-1);
  if (!(registers >= 0 && registers <= most_registers && shared >= 0) || volume(launch.block) == 0) return std::nullopt;
  return BlockNeeds{volume(launch.block), registers, shared + static_cast<double>(launch.dynamic_shared)};
}

Facts launch_facts(const Launch& launch, const DeviceInfo& device) {
  Facts facts;
  for (std::size_t i = 0; i < launch.facts.numbers.size(); ++i)
    facts[(*launch.facts.names)[i]] = launch.facts.numbers[i];
  facts["launch__grid_size"] = volume(launch.grid);
  facts["launch__block_size"] = volume(launch.block);
  facts["launch__thread_count"] = volume(launch.grid) * volume(launch.block);
  facts["launch__shared_mem_per_block_dynamic"] = static_cast<double>(launch.dynamic_shared);
  std::map<std::uint32_t, std::uint64_t> managed;  // by allocation
  for (const ArgumentPointer& pointer : launch.pointers) {
    if (pointer.is_managed) managed[pointer.allocation] = std::max(managed[pointer.allocation], pointer.bytes);
  }
  double& managed_bytes = facts["launch__managed_bytes"];
  for (const auto& entry : managed) managed_bytes += static_cast<double>(entry.second);
  if (!launch.timings.empty() &&
      std::all_of(launch.timings.begin(), launch.timings.end(), [](double t) { return t > 0; })) {
    const auto [shortest, longest] = std::minmax_element(launch.timings.begin(), launch.timings.end());
    const double typical = facts["launch__timed_median"] = median(launch.timings);
    if (launch.timings.size() > 1) {
      facts["launch__timed_spread"] = (*longest - *shortest) / typical;
      facts["launch__timed_middle_spread"] = middle_range(launch.timings) / typical;
    }
  }

  auto sm = OccupancyModel::of(device);
  const auto needs = needs_of(launch);
  if (!sm || !needs) return facts;
  const auto carveout = launch.facts.find("launch__shared_mem_carveout");
  sm->carveout = carveout.value_or(1);
  if (const auto most = launch.facts.find("launch__max_block_size"); most > 0)
    sm->max_block_threads = std::min(sm->max_block_threads, *most);
  facts["launch__shared_mem_per_block_allocated"] = sm->allocated_shared(*needs);
  facts["launch__occupancy_limit_registers"] = sm->blocks_by_registers(*needs);
  facts["launch__occupancy_limit_shared_mem"] = sm->blocks_by_shared(*needs);
  facts["launch__occupancy_limit_warps"] = sm->blocks_by_warps(*needs);
  facts["launch__occupancy_limit_blocks"] = sm->block_slots;
  double blocks = sm->blocks(*needs);
  // The driver's occupancy figure assumes the function's carve-out, so ignore it if the launch sets its own.
  if (const auto driver = launch.facts.find("launch__occupancy_limit_driver");
      driver && *driver < blocks && !carveout) {
    blocks = facts["launch__occupancy_limit_other"] = *driver;
  }
  // A cluster must fit into one GPC, which leaves some SMs without a block.
  const double clustered = launch.facts.find("launch__resident_clusters").value_or(0) *
                           launch.facts.find("launch__cluster_size").value_or(0);
  const double resident = clustered > 0 ? clustered : blocks * sm->sms;
  if (resident > 0) facts["launch__waves_per_multiprocessor"] = volume(launch.grid) / resident;
  add_next_steps(facts, *sm, *needs, blocks);
  return facts;
}

}  // namespace warpgauge
