#pragma once

#include <span>
#include <vector>

#include "collect/snapshot/reach.hpp"

namespace warpgauge {

// Notices a launch's writes to managed or mapped memory that no pointer was found to, as behind a biased pointer.
// That memory is not saved, so such a launch must not be replayed.
class HostWatch {
 public:
  // With the device idle, before the launch.
  HostWatch(Device& device, const std::vector<Region>& regions, const std::vector<Reached>& reach,
            std::span<const Address> roots, bool watch_pinned);
  // With the device idle, after the launch. Throws Skip if any of it has changed.
  void close();

 private:
  std::size_t hash_of(Span chunk);

  Device& device_;
  std::vector<Span> chunks_;
  std::vector<std::size_t> hashes_;
  std::vector<char> bytes_;
};

}  // namespace warpgauge
