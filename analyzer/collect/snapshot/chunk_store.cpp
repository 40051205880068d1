#include "collect/snapshot/chunk_store.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>

namespace warpgauge {
namespace {

constexpr std::uint64_t mebibyte = std::uint64_t{1} << 20U;
// Left for CUPTI's buffers, and for the local memory and code that the program's own launch may need.
constexpr std::uint64_t device_reserve = 1024 * mebibyte;
constexpr std::uint64_t smallest_slab = 512 * mebibyte;
constexpr std::uint64_t largest_cheap_store = 16384 * mebibyte;

// Page faults are most of the cost of a copy to the host, so the pages are large and left to the copying threads.
std::shared_ptr<char> untouched_host_memory(std::uint64_t size) {
  void* bytes = size == chunk_size ? std::aligned_alloc(size, size) : std::malloc(size);
  if (bytes == nullptr) throw std::bad_alloc();
  if (size == chunk_size) madvise(bytes, size, MADV_HUGEPAGE);
  return {static_cast<char*>(bytes), std::free};
}

}  // namespace

void append_chunks(Span span, std::vector<Span>& chunks) {
  for (Address at = span.base; at < span.end(); at += chunk_size)
    chunks.push_back({at, std::min(chunk_size, span.end() - at)});
}

Snapshot::Snapshot(Device& device, const std::vector<Region>& regions) {
  for (const auto& region : regions) {
    if (region.kind == MemoryKind::device) append_chunks(region.span, chunks);
  }
  prints = device.fingerprint(chunks);
  saved.resize(chunks.size());
}

void Snapshot::restore(Device& device, std::span<const std::size_t> indices) const {
  std::vector<Copy> copies;
  std::vector<Transfer> transfers;
  for (const std::size_t i : indices) {
    if (prints[i] == 0) {
      copies.push_back({chunks[i].base, 0, chunks[i].size});
    } else if (!saved[i]->host_copy) {
      copies.push_back({chunks[i].base, saved[i]->address, chunks[i].size});
    } else {
      transfers.push_back({chunks[i].base, {saved[i]->host_copy.get(), chunks[i].size}});
    }
  }
  device.write_all(transfers);
  device.copy(copies);
}

std::shared_ptr<const SavedChunk> ChunkStore::find(const Key& key) const {
  const auto found = copies_.find(key);
  return found == copies_.end() ? nullptr : found->second.lock();
}

std::shared_ptr<const SavedChunk> ChunkStore::adopt(Span chunk, Fingerprint print, Address copy) {
  auto adopted = find({chunk, print});
  if (!adopted) copies_[{chunk, print}] = adopted = std::make_shared<SavedChunk>(SavedChunk{nullptr, copy, {}});
  return adopted;
}

std::uint64_t ChunkStore::held_bytes() {
  std::erase_if(slabs_, [](const auto& slab) { return slab.expired(); });
  std::uint64_t total = 0;
  for (const auto& slab : slabs_) total += slab.lock()->span().size;
  return total;
}

std::uint64_t ChunkStore::cheap_limit() {
  return std::min(largest_cheap_store, (device_.free_bytes() + held_bytes()) / 3);
}

bool ChunkStore::is_cheap(const Snapshot& snapshot) {
  std::uint64_t size = 0;
  for (std::size_t i = 0; i < snapshot.chunks.size(); ++i)
    size += snapshot.prints[i] == 0 ? 0 : snapshot.chunks[i].size;
  return size <= cheap_limit();
}

bool ChunkStore::is_crowded() { return held_bytes() >= cheap_limit(); }

bool ChunkStore::make_room(std::uint64_t size, std::uint64_t still_wanted) {
  if (open_slab_ && used_ + size <= open_slab_->span().size) return true;
  const std::uint64_t free = device_.free_bytes();
  const std::uint64_t slab_size =
      std::min(std::max(still_wanted, smallest_slab), free - std::min(free, device_reserve));
  if (slab_size < size) return false;
  auto slab = std::make_shared<Buffer>(device_, slab_size);
  if (!*slab) return false;
  slabs_.push_back(open_slab_ = slab);
  used_ = 0;
  return true;
}

void ChunkStore::forget_outdated(const Snapshot& latest) {
  std::erase_if(on_host_, [&latest](const auto& entry) {
    const auto& [chunk, print] = entry.first;
    const auto at = std::lower_bound(latest.chunks.begin(), latest.chunks.end(), chunk);
    return at == latest.chunks.end() || *at != chunk ||
           latest.prints[static_cast<std::size_t>(at - latest.chunks.begin())] != print;
  });
}

void ChunkStore::save(Snapshot& snapshot, std::span<const std::size_t> indices, bool all_or_none) {
  forget_outdated(snapshot);
  std::vector<std::size_t> wanted;
  std::uint64_t wanted_bytes = 0;
  for (const std::size_t i : indices) {
    if (!snapshot.holds(i)) snapshot.saved[i] = find({snapshot.chunks[i], snapshot.prints[i]});
    if (snapshot.holds(i)) continue;
    wanted.push_back(i);
    wanted_bytes += aligned_size(snapshot.chunks[i].size);
  }

  std::vector<Copy> copies;
  std::vector<Transfer> transfers;
  std::vector<std::pair<std::size_t, std::shared_ptr<SavedChunk>>> made;
  std::optional<std::uint64_t> host_room;  // set once the device is full
  for (const std::size_t i : wanted) {
    const Span chunk = snapshot.chunks[i];
    auto copy = std::make_shared<SavedChunk>();
    if (!host_room && make_room(aligned_size(chunk.size), wanted_bytes)) {
      *copy = {open_slab_, open_slab_->span().base + used_, {}};
      copies.push_back({copy->address, chunk.base, chunk.size});
      used_ += aligned_size(chunk.size);
      wanted_bytes -= aligned_size(chunk.size);
    } else {
      if (!host_room) host_room = device_.free_host_bytes() / 4 * 3;
      if (*host_room < chunk.size && all_or_none) return;
      if (*host_room < chunk.size) break;
      *host_room -= chunk.size;
      copy->host_copy = untouched_host_memory(chunk.size);
      transfers.push_back({chunk.base, {copy->host_copy.get(), chunk.size}});
    }
    made.emplace_back(i, std::move(copy));
  }
  device_.copy(copies);
  device_.read_all(transfers);
  // Add the chunks to the index only after the copy has succeeded, so that a failure leaves no entry without data.
  for (const auto& [i, copy] : made) {
    snapshot.saved[i] = copy;
    copies_[{snapshot.chunks[i], snapshot.prints[i]}] = copy;
    if (!copy->slab) on_host_[{snapshot.chunks[i], snapshot.prints[i]}] = copy;
  }
}

void ChunkStore::trim() {
  open_slab_.reset();
  std::erase_if(copies_, [](const auto& entry) { return entry.second.expired(); });
}

}  // namespace warpgauge
