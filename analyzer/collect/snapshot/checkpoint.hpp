#pragma once

#include <optional>
#include <span>
#include <vector>

#include "collect/snapshot/array_guard.hpp"
#include "collect/snapshot/chunk_store.hpp"
#include "collect/snapshot/host_guard.hpp"
#include "collect/snapshot/host_watch.hpp"

namespace warpgauge {

// Memory as it was before a launch of the program's, and what that launch changed. It only reads the program's memory.
struct Checkpoint {
  // With the device idle, before the launch. Throws Skip if the launch can reach what cannot be restored.
  Checkpoint(Device& device, ChunkStore& store, std::span<const Address> roots, bool watch_pinned = true);
  // With the device idle, after the launch. Throws Skip if the launch wrote what was not saved.
  void close(Device& device);
  // Roughly how many allocations must be restored to reach this checkpoint after a replay of the earlier launch.
  [[nodiscard]] std::size_t pieces_since(const Checkpoint& earlier) const;

  std::vector<Region> regions;
  Snapshot before;
  std::vector<Fingerprint> after;
  std::vector<std::size_t> written;  // indices of chunks
  std::optional<HostGuard> host;
  std::optional<HostWatch> unreached;
  ArrayGuard arrays;
  // Every input is saved, so the launch can be replayed after the program has moved on.
  bool self_contained = false;
};

}  // namespace warpgauge
