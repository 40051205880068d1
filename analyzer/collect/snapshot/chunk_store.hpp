#pragma once

#include <map>
#include <memory>
#include <span>
#include <vector>

#include "collect/device.hpp"

namespace warpgauge {

inline constexpr std::uint64_t chunk_size = std::uint64_t{2} << 20U;

void append_chunks(Span span, std::vector<Span>& chunks);
// The room that a copy takes in a buffer of ours.
inline std::uint64_t aligned_size(std::uint64_t size) { return (size + 255) / 256 * 256; }

// Device memory of our own.
class Buffer {
 public:
  Buffer(Device& device, std::uint64_t size) : device_(device), span_{device.allocate(size), size} {}
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() {
    if (span_.base != 0) device_.release(span_);
  }
  [[nodiscard]] Span span() const { return span_; }
  explicit operator bool() const { return span_.base != 0; }

 private:
  Device& device_;
  Span span_;
};

struct SavedChunk {
  std::shared_ptr<Buffer> slab;  // null if the copy is on the host, or was adopted
  Address address = 0;
  std::shared_ptr<char> host_copy;
};

// The program's device memory at one moment: a fingerprint of every chunk, and a copy of some.
struct Snapshot {
  Snapshot() = default;
  Snapshot(Device& device, const std::vector<Region>& regions);

  [[nodiscard]] bool holds(std::size_t index) const { return prints[index] == 0 || saved[index] != nullptr; }
  void restore(Device& device, std::span<const std::size_t> indices) const;

  std::vector<Span> chunks;  // sorted
  std::vector<Fingerprint> prints;
  std::vector<std::shared_ptr<const SavedChunk>> saved;
};

// Keeps one copy of each content of each chunk for as long as a snapshot needs it, so that snapshots cost only what
// changed between them. Zeros need no copy. What does not fit on the device goes to the host.
class ChunkStore {
 public:
  explicit ChunkStore(Device& device) : device_(device) {}

  // Saves these chunks, in this order, for as long as there is room. Memory must still hold what the snapshot saw.
  // With `all_or_none`, nothing is copied unless there is room for all.
  void save(Snapshot& snapshot, std::span<const std::size_t> indices, bool all_or_none = false);
  // Uses a copy that another process has made, for as long as the result is kept.
  std::shared_ptr<const SavedChunk> adopt(Span chunk, Fingerprint print, Address copy);
  // Whether all of the snapshot fits in the share of the device that may be held while the program runs on.
  bool is_cheap(const Snapshot& snapshot);
  [[nodiscard]] bool is_crowded();
  // Frees unused space; copies that snapshots still use stay.
  void trim();

 private:
  using Key = std::pair<Span, Fingerprint>;
  [[nodiscard]] std::shared_ptr<const SavedChunk> find(const Key& key) const;
  std::uint64_t held_bytes();
  std::uint64_t cheap_limit();
  void forget_outdated(const Snapshot& latest);
  bool make_room(std::uint64_t size, std::uint64_t still_wanted);

  Device& device_;
  std::map<Key, std::weak_ptr<const SavedChunk>> copies_;
  std::vector<std::weak_ptr<Buffer>> slabs_;
  std::shared_ptr<Buffer> open_slab_;
  std::uint64_t used_ = 0;
  // Copying to the host is slow, so those copies outlive their snapshots until the chunk changes or is freed.
  std::map<Key, std::shared_ptr<const SavedChunk>> on_host_;
};

}  // namespace warpgauge
