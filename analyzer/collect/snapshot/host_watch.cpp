#include "collect/snapshot/host_watch.hpp"

#include <algorithm>

#include "collect/snapshot/chunk_store.hpp"

namespace warpgauge {

HostWatch::HostWatch(Device& device, const std::vector<Region>& regions, std::span<const Address> roots, Scope scope)
    : device_(device) {
  const auto is_within_an_index = [&](Span span) {
    constexpr Address farthest = Address{1} << 35U;
    return std::any_of(roots.begin(), roots.end(), [&](Address root) {
      return root + farthest > span.base && root < span.end() + farthest && region_at(regions, root) == nullptr;
    });
  };
  for (const Region& region : regions) {
    if (region.kind != MemoryKind::host_visible && region.kind != MemoryKind::shared) continue;
    if (region.kind == MemoryKind::host_visible && !region.pinned) {
      append_chunks(region.span, managed_);
    } else if (scope == Scope::all || (region.pinned && scope == Scope::likely && is_within_an_index(region.span))) {
      append_chunks(region.span, others_);
    }
  }
  before_ = read();
}

// A kernel that read managed memory would move its pages to the GPU.
std::vector<Fingerprint> HostWatch::read() {
  std::vector<Fingerprint> prints = device_.fingerprint(others_);
  std::string bytes;
  for (const Span chunk : managed_) {
    bytes.resize(chunk.size);
    device_.read(chunk.base, bytes);
    prints.push_back(std::hash<std::string>()(bytes));
  }
  return prints;
}

std::optional<Address> HostWatch::close() {
  const std::vector<Fingerprint> after = read();
  const auto changed =
      static_cast<std::size_t>(std::mismatch(after.begin(), after.end(), before_.begin()).first - after.begin());
  if (changed == after.size()) return std::nullopt;
  return changed < others_.size() ? others_[changed].base : managed_[changed - others_.size()].base;
}

}  // namespace warpgauge
