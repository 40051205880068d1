#pragma once

#include <memory>
#include <vector>

#include "collect/snapshot/chunk_store.hpp"

namespace warpgauge {

// Saves and restores CUDA arrays. A surface handle is a small number and cannot be followed like a pointer, so every
// writable array counts as reached.
class ArrayGuard {
 public:
  explicit ArrayGuard(Device& device);

  void close();  // after the program's own launch
  void rewind();
  // False if an array does not then hold what the program's launch left.
  bool put_back();

  // Read-only arrays count: they are inputs that no snapshot holds.
  [[nodiscard]] bool empty() const { return empty_; }

 private:
  struct Entry {
    OpaqueArray array;
    std::unique_ptr<Buffer> before, after;
  };
  std::vector<Fingerprint> fingerprints(const Buffer& buffer);

  Device& device_;
  std::vector<Entry> entries_;
  bool empty_ = true;
};

}  // namespace warpgauge
