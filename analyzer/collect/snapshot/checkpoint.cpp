#include "collect/snapshot/checkpoint.hpp"

#include <algorithm>
#include <numeric>

#include "collect/snapshot/reach.hpp"

namespace warpgauge {
namespace {

std::vector<Region> regions_for(Device& device, std::span<const Address> roots) {
  device.discover(roots);
  return device.regions();
}

}  // namespace

Checkpoint::Checkpoint(Device& device, ChunkStore& store, std::span<const Address> roots, bool watch_pinned)
    : regions(regions_for(device, roots)), before(device, regions), arrays(device) {
  const bool save_all = store.is_cheap(before);
  const bool only_device_memory =
      std::all_of(regions.begin(), regions.end(), [](const Region& r) { return r.kind == MemoryKind::device; });
  const auto reach = save_all && only_device_memory ? std::vector<Reached>() : find_reach(device, regions, roots);

  std::vector<Span> host_visible;
  self_contained = save_all && arrays.empty();
  for (const auto& [region, ignored] : reach) {
    if (region.kind == MemoryKind::foreign) {
      throw Skip(cannot_replay(concat("It can reach ", region.description, ", which kernel replay cannot restore.")));
    }
    if (region.kind == MemoryKind::host_visible) host_visible.push_back(region.span);
    self_contained = self_contained && region.kind == MemoryKind::device;
  }

  std::vector<std::size_t> all(before.chunks.size());
  std::iota(all.begin(), all.end(), 0);
  store.save(before, save_all ? all : chunks_by_priority(reach, before.chunks));
  self_contained =
      self_contained && std::all_of(all.begin(), all.end(), [this](std::size_t i) { return before.holds(i); });
  unreached.emplace(device, regions, reach, roots, watch_pinned);
  host.emplace(device, host_visible);
}

void Checkpoint::close(Device& device) {
  host->close();
  unreached->close();
  after = device.fingerprint(before.chunks);
  for (std::size_t i = 0; i < after.size(); ++i) {
    if (after[i] == before.prints[i]) continue;
    if (!before.holds(i)) {
      throw Skip(cannot_replay(concat("It wrote memory at 0x", hex_text(before.chunks[i].base),
                                      " that was not saved: the GPU is too full to save everything.")));
    }
    written.push_back(i);
  }
  arrays.close();
}

std::size_t Checkpoint::pieces_since(const Checkpoint& earlier) const {
  const std::vector<Span>& others = earlier.before.chunks;
  std::size_t pieces = 0;
  std::size_t at = 0;
  for (std::size_t i = 0; i < before.chunks.size(); ++i) {
    while (at < others.size() && others[at] < before.chunks[i]) ++at;
    const bool same = at < others.size() && others[at] == before.chunks[i] &&
                      earlier.before.prints[at] == before.prints[i] && earlier.after[at] == before.prints[i];
    if (!same && before.chunks[i].size < chunk_size) ++pieces;  // whole chunks merge with their neighbours
  }
  return pieces;
}

}  // namespace warpgauge
