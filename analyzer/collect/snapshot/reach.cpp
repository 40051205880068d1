#include "collect/snapshot/reach.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "collect/snapshot/chunk_store.hpp"
#include "collect/snapshot/tensor_maps.hpp"

namespace warpgauge {

const Region* region_at(const std::vector<Region>& regions, Address address) {
  const auto after = std::upper_bound(regions.begin(), regions.end(), address,
                                      [](Address a, const Region& region) { return a < region.span.base; });
  return after != regions.begin() && address <= std::prev(after)->span.end() ? &*std::prev(after) : nullptr;
}

std::vector<Reached> find_reach(Device& device, const std::vector<Region>& regions, std::span<const Address> roots) {
  std::vector<Reached> reach;
  std::set<Address> known_objects;
  std::vector<Address> pointers(roots.begin(), roots.end());
  while (!pointers.empty()) {
    std::map<Address, std::set<Address>> entered;  // object -> pointers into it
    for (const Address pointer : pointers) {
      const Region* region = region_at(regions, pointer);
      if (region != nullptr && known_objects.count(region->object) == 0) entered[region->object].insert(pointer);
    }
    for (const auto& entry : entered) known_objects.insert(entry.first);

    std::vector<Span> to_read;
    std::vector<Span> targets;
    for (const auto& region : regions) {
      if (const auto found = entered.find(region.object); found != entered.end()) {
        const auto next = found->second.lower_bound(region.span.end());
        const Address nearest = next == found->second.begin() ? *next : *std::prev(next);
        reach.push_back({region, static_cast<std::int64_t>(region.span.base - nearest)});
        if (region.kind != MemoryKind::foreign) append_chunks(region.span, to_read);
      } else if (!known_objects.contains(region.object)) {
        targets.push_back(region.span);
      }
    }
    if (to_read.empty() || targets.empty()) break;
    pointers = device.find_pointers(to_read, targets);
    std::erase(pointers, 0);
  }
  return reach;
}

std::vector<ArgumentPointer> argument_pointers(Device& device, const std::vector<Region>& regions,
                                               std::span<const Address> words) {
  std::vector<ArgumentPointer> pointers;
  std::map<Address, std::uint32_t> numbers;  // by object
  for (std::size_t i = 0; i < words.size(); ++i) {
    const Region* entered = region_at(regions, words[i]);
    if (entered == nullptr) continue;
    std::uint64_t bytes = entered->span.end() - words[i];
    for (const Region* next = entered + 1; next != regions.data() + regions.size(); ++next)
      bytes += next->object == entered->object ? next->span.size : 0;
    const std::uint32_t number = numbers.try_emplace(entered->object, numbers.size()).first->second;
    pointers.push_back({static_cast<std::uint32_t>(i * pointer_step),
                        number,
                        bytes,
                        {},
                        entered->kind == MemoryKind::host_visible && !entered->pinned});
  }
  add_tensor_extents(pointers, words, regions, device);
  return pointers;
}

std::vector<std::size_t> chunks_by_priority(const std::vector<Reached>& reach, std::span<const Span> chunks) {
  // Coarse steps keep neighbours together, so that their copies merge.
  constexpr std::int64_t step = std::int64_t{1} << 30U;
  std::vector<std::pair<std::int64_t, std::size_t>> ranked;
  for (const auto& [region, past_pointer] : reach) {
    if (region.kind != MemoryKind::device) continue;
    auto chunk = std::lower_bound(chunks.begin(), chunks.end(), Span{region.span.base, 0});
    for (; chunk != chunks.end() && chunk->base < region.span.end(); ++chunk) {
      const auto distance = past_pointer + static_cast<std::int64_t>(chunk->end() - region.span.base);
      ranked.emplace_back(distance > 0 ? distance / step : 1 - 4 * distance / step, chunk - chunks.begin());
    }
  }
  std::sort(ranked.begin(), ranked.end());
  std::vector<std::size_t> indices;
  indices.reserve(ranked.size());
  for (const auto& entry : ranked) indices.push_back(entry.second);
  return indices;
}

}  // namespace warpgauge
