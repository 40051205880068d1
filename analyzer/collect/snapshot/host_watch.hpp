#pragma once

#include <optional>
#include <span>
#include <vector>

#include "collect/snapshot/reach.hpp"

namespace warpgauge {

// Notices a launch's writes to managed, pinned or shared memory that no pointer was found to, as behind a disguised
// pointer. Such a launch must not be replayed in place.
class HostWatch {
 public:
  // CPU threads and other processes write pinned and shared memory all the time, which looks the same.
  enum class Scope {
    managed,
    likely,  // also the pinned memory that an index could lead to
    all,     // also the rest, which takes 40 ms a GiB
  };
  // With the device idle, before the launch.
  HostWatch(Device& device, const std::vector<Region>& regions, std::span<const Address> roots, Scope scope);
  // With the device idle, after the launch. Returns the address of a chunk that has changed.
  std::optional<Address> close();

 private:
  std::vector<Fingerprint> read();

  Device& device_;
  std::vector<Span> managed_, others_;
  std::vector<Fingerprint> before_;
};

}  // namespace warpgauge
