#include "collect/snapshot/host_watch.hpp"

#include <algorithm>
#include <set>

#include "collect/snapshot/chunk_store.hpp"

namespace warpgauge {

HostWatch::HostWatch(Device& device, const std::vector<Region>& regions, const std::vector<Reached>& reach,
                     std::span<const Address> roots, bool watch_pinned)
    : device_(device) {
  std::set<Address> reached;
  for (const auto& [region, ignored] : reach) reached.insert(region.span.base);
  // CPU threads fill pinned buffers all the time, so those are watched only if an index could lead there from an
  // address that is in no allocation.
  const auto within_an_index = [&](Span span) {
    constexpr Address farthest = Address{1} << 35U;
    return std::any_of(roots.begin(), roots.end(), [&](Address root) {
      return root + farthest > span.base && root < span.end() + farthest && region_at(regions, root) == nullptr;
    });
  };
  for (const Region& region : regions) {
    if (region.kind != MemoryKind::host_visible || reached.contains(region.span.base)) continue;
    if (!region.pinned || (watch_pinned && within_an_index(region.span))) append_chunks(region.span, chunks_);
  }
  for (const Span chunk : chunks_) hashes_.push_back(hash_of(chunk));
}

std::size_t HostWatch::hash_of(Span chunk) {
  bytes_.resize(chunk.size);
  device_.read(chunk.base, bytes_);
  return std::hash<std::string_view>()({bytes_.data(), bytes_.size()});
}

void HostWatch::close() {
  for (std::size_t i = 0; i < chunks_.size(); ++i) {
    if (hash_of(chunks_[i]) == hashes_[i]) continue;
    throw Skip(
        cannot_replay(concat("Managed or mapped memory at 0x", hex_text(chunks_[i].base),
                             " changed during its launch, and was not saved because no argument points into it.")));
  }
  bytes_ = {};
}

}  // namespace warpgauge
