#pragma once

#include <map>
#include <optional>
#include <string>

#include "base/statistics.hpp"
#include "capture/capture.hpp"

namespace warpgauge {

using Facts = std::map<std::string, double>;

// The SM resources that one thread block needs.
struct BlockNeeds {
  double threads = 0, registers_per_thread = 0, shared_bytes = 0;
};

// An occupancy calculator: the rules by which an SM allocates its resources to thread blocks.
class OccupancyModel {
 public:
  // Returns nullopt if the capture lacks one of the device's limits.
  static std::optional<OccupancyModel> of(const DeviceInfo& device);

  [[nodiscard]] double blocks_by_registers(const BlockNeeds& needs) const;
  [[nodiscard]] double blocks_by_shared(const BlockNeeds& needs) const;
  [[nodiscard]] double blocks_by_warps(const BlockNeeds& needs) const;
  [[nodiscard]] double blocks(const BlockNeeds& needs) const;
  [[nodiscard]] double occupancy(const BlockNeeds& needs) const;
  [[nodiscard]] double allocated_shared(const BlockNeeds& needs) const;
  [[nodiscard]] double warps(const BlockNeeds& needs) const;

  double warp_size = 0, max_threads = 0, block_slots = 0, registers = 0, shared = 0, reserved_shared = 0;
  double max_block_threads = 0, max_block_shared = 0, sms = 0, shared_granule = 0;
  double carveout = 1;  // the launch's preferred shared-memory carve-out, as a fraction of `shared`
};

std::optional<BlockNeeds> needs_of(const Launch& launch);

// The launch__* values: those that were recorded, and those that follow from them.
Facts launch_facts(const Launch& launch, const DeviceInfo& device);

// The blocks of a grid, or the threads of a block.
double volume(const Dim3& size);

}  // namespace warpgauge
