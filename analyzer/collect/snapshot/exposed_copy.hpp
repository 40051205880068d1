#pragma once

#include "collect/snapshot/chunk_store.hpp"

namespace warpgauge {

// A copy of memory that is not the program's private device memory, for the runner. CPU threads or other processes may
// change such memory at any time, so it is no part of a Snapshot, and is never written back.
struct ExposedCopy {
  // With the device idle, before the launch. Throws Skip if there is no room.
  ExposedCopy(Device& device, std::vector<Region> to_copy);
  // With the device idle, after the launch.
  void close(Device& device) { after = device.fingerprint(chunks); }

  std::vector<Region> regions;
  std::vector<Span> chunks;
  std::vector<Address> copies;  // of each chunk, in the buffer
  std::vector<Fingerprint> after;
  std::unique_ptr<Buffer> buffer;
};

}  // namespace warpgauge
