#pragma once

#include <optional>
#include <set>
#include <span>
#include <vector>

#include "collect/snapshot/array_guard.hpp"
#include "collect/snapshot/exposed_copy.hpp"
#include "collect/snapshot/host_watch.hpp"

namespace warpgauge {

// What is known before a launch about the memory that it uses.
struct Roots {
  std::span<const Address> words;     // any of which may be a pointer
  std::vector<Address> lone_words{};  // those that are no stale padding
  std::vector<Address> sources{};     // of a graph's copies, which only read there
  bool are_complete = true;           // otherwise the kernel's globals are missing
  HostWatch::Scope watch = HostWatch::Scope::all;
  bool may_be_pageable = false;  // a word may point to ordinary host memory, which this system lets kernels use
  bool signals_host = false;     // its code can tell a CPU thread something while it runs
};

// Memory as it was before a launch of the program's, and what that launch changed. It only reads the program's memory.
struct Checkpoint {
  // With the device idle, before the launch. Throws Skip if the launch can reach what cannot be copied.
  Checkpoint(Device& device, ChunkStore& store, const Roots& roots);
  // After the launch, and before `close`: adds what these further roots lead to. Throws Skip if one was not saved.
  void add_globals(Device& device, std::span<const Address> globals);
  // With the device idle, after the launch. Throws Skip if the launch wrote what was not saved.
  void close(Device& device);
  // Roughly how many allocations must be restored to reach this checkpoint after a replay of the earlier launch.
  [[nodiscard]] std::size_t pieces_since(const Checkpoint& earlier) const;

  std::vector<Region> regions;
  std::set<Address> reached;  // the starts of the regions that a pointer leads to, or that were written
  Snapshot before;
  std::vector<Fingerprint> after;
  std::vector<std::size_t> written;  // indices of chunks
  std::optional<ExposedCopy> exposed;
  std::optional<HostWatch> unreached;
  ArrayGuard arrays;
  // Set if replaying inside the program could be seen by others, so that only the runner may replay the launch. Its
  // detail is the start of a sentence.
  std::optional<Problem> needs_runner;
  // Every input is saved, so the launch can be replayed in place after the program has moved on.
  bool self_contained = false;
};

// The same for a process that was not followed from its start.
Problem came_late();

}  // namespace warpgauge
