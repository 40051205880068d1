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

// An index could lead from a pointer that lies in no allocation, such as `array - 1`, into one that is this near.
bool is_near_a_stray_pointer(const Region& region, const std::vector<Region>& regions, const Roots& roots) {
  constexpr Address farthest = Address{1} << 24U;
  return std::any_of(roots.lone_words.begin(), roots.lone_words.end(), [&](Address word) {
    return word + farthest > region.span.base && word < region.span.end() + farthest &&
           region_at(regions, word) == nullptr;
  });
}

// Globals that are not known yet, and what they point to, are most likely among the small allocations.
std::vector<Region> smallest_of(std::vector<Region> regions) {
  constexpr std::size_t most_regions = 4096;
  std::uint64_t room = std::uint64_t{64} << 20U;
  std::stable_sort(regions.begin(), regions.end(),
                   [](const Region& a, const Region& b) { return a.span.size < b.span.size; });
  std::vector<Region> smallest;
  for (const Region& region : regions) {
    if (region.span.size > room || smallest.size() == most_regions) break;
    room -= region.span.size;
    if (region.kind != MemoryKind::foreign) smallest.push_back(region);
  }
  return smallest;
}

void require_copyable(const Region& region) {
  if (region.kind == MemoryKind::foreign)
    throw Skip(cannot_replay(concat("It can reach ", region.description, ", which kernel replay cannot restore.")));
}

bool others_can_see(const Region& region) {
  return region.kind == MemoryKind::host_visible || region.kind == MemoryKind::shared;
}

Problem reaches_exposed(const Region& region) {
  const char* memory = region.pinned ? "pinned host memory" : "managed memory";
  return cannot_replay(region.kind == MemoryKind::shared
                           ? concat("It can reach ", region.description)
                           : concat("It can reach ", memory, ", which CPU threads can see"));
}

// Comparing memory before and after a launch shows neither a write to ordinary host memory, nor a signal that a CPU
// thread has already answered and reset.
std::optional<Problem> unseen_write(Device& device, const std::vector<Region>& regions,
                                    const std::vector<Reached>& reach, const Roots& roots) {
  const std::vector<Span> pageable = device.pageable_memory();
  if (roots.signals_host && (!pageable.empty() || std::any_of(regions.begin(), regions.end(), others_can_see)))
    return cannot_replay("It has volatile stores or system-wide atomics, and could signal a CPU thread with them");
  if (pageable.empty()) return std::nullopt;
  std::vector<Span> chunks;
  for (const auto& [region, ignored] : reach) append_chunks(region.span, chunks);
  const std::vector<Address> found = chunks.empty() ? std::vector<Address>() : device.find_pointers(chunks, pageable);
  if (std::all_of(found.begin(), found.end(), [](Address pointer) { return pointer == 0; })) return std::nullopt;
  return cannot_replay("Its memory holds a pointer to ordinary host memory");
}

}  // namespace

Problem came_late() {
  return {ProblemCode::cannot_replay, "CUDA had started before the first block", "Call attach() before CUDA starts."};
}

Checkpoint::Checkpoint(Device& device, ChunkStore& store, const Roots& roots)
    : regions(regions_for(device, roots.words)), before(device, regions), arrays(device) {
  std::vector<Address> pointers(roots.words.begin(), roots.words.end());
  for (const Region& region : regions) {
    if (others_can_see(region) && is_near_a_stray_pointer(region, regions, roots)) pointers.push_back(region.span.base);
  }
  std::vector<Reached> reach = find_reach(device, regions, pointers);
  const bool save_all = store.is_cheap(before);
  self_contained = save_all && arrays.empty();
  for (const auto& [region, ignored] : reach) {
    require_copyable(region);
    if (others_can_see(region)) needs_runner = reaches_exposed(region);
    self_contained = self_contained && region.kind == MemoryKind::device;
    reached.insert(region.span.base);
  }
  if (roots.may_be_pageable)
    needs_runner = cannot_replay("A structure among its arguments may point to ordinary host memory");
  if (!needs_runner) needs_runner = unseen_write(device, regions, reach, roots);
  if (!device.is_fully_tracked() && !needs_runner) needs_runner = came_late();
  for (const Address source : needs_runner ? roots.sources : std::vector<Address>()) {
    const Region* region = region_at(regions, source);
    if (region != nullptr && region->kind != MemoryKind::foreign && reached.insert(region->span.base).second)
      reach.push_back({*region});
  }
  for (const Region& region : roots.are_complete ? std::vector<Region>() : smallest_of(regions)) {
    if (!reached.contains(region.span.base)) reach.push_back({region});
  }

  std::vector<std::size_t> all(before.chunks.size());
  std::iota(all.begin(), all.end(), 0);
  store.save(before, save_all ? all : chunks_by_priority(reach, before.chunks));
  self_contained =
      self_contained && std::all_of(all.begin(), all.end(), [this](std::size_t i) { return before.holds(i); });
  if (!needs_runner) unreached.emplace(device, regions, roots.words, roots.watch);
  std::vector<Region> not_private;
  for (const auto& [region, ignored] : needs_runner ? reach : std::vector<Reached>()) {
    if (region.kind != MemoryKind::device) not_private.push_back(region);
  }
  exposed.emplace(device, std::move(not_private));
}

// The pointers are those from after the launch. If it has changed one, the runner will not give its result.
void Checkpoint::add_globals(Device& device, std::span<const Address> globals) {
  for (const Address global : globals) {
    if (const Region* region = region_at(regions, global); region != nullptr && global < region->span.end()) continue;
    throw Skip({ProblemCode::cannot_replay,
                "Its module was loaded before the first block, and had a global that was not saved.",
                "It is known now, so measure again."});
  }
  for (const auto& [region, ignored] : find_reach(device, regions, globals)) {
    require_copyable(region);
    reached.insert(region.span.base);
  }
}

void Checkpoint::close(Device& device) {
  exposed->close(device);
  if (const std::optional<Address> changed = unreached ? unreached->close() : std::nullopt) {
    needs_runner = cannot_replay(concat("Managed, pinned or shared memory at 0x", hex_text(*changed),
                                        ", into which no pointer leads, changed during its launch"));
  }
  after = device.fingerprint(before.chunks);
  for (std::size_t i = 0; i < after.size(); ++i) {
    if (after[i] == before.prints[i]) continue;
    if (!before.holds(i)) {
      throw Skip(cannot_replay(concat("It wrote memory at 0x", hex_text(before.chunks[i].base),
                                      " that was not saved: the GPU is too full to save everything.")));
    }
    written.push_back(i);
    reached.insert(region_at(regions, before.chunks[i].base)->span.base);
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
