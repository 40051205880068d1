#pragma once

#include "collect/cupti/api/api.hpp"

namespace warpgauge {

// Evicts L2 by reading memory of ours through it. A kernel would take a range of its own inside a pass, and it leaves
// the cache in another state, in which the same launch measures up to a fifth slower. So copies do it. What they write
// stays dirty and would count as the next kernel's, so all write one page, mapped behind many addresses.
class L2Sweep {
 public:
  // The size of the memory that it needs.
  static std::uint64_t source_size(int device);

  L2Sweep(int device, Span source);
  L2Sweep(const L2Sweep&) = delete;
  L2Sweep& operator=(const L2Sweep&) = delete;
  ~L2Sweep();

  void run(CUstream stream) const;

 private:
  Span source_;
  CUdeviceptr sink_ = 0;
  std::uint64_t mapped_ = 0;
  bool has_sink_ = false;
};

}  // namespace warpgauge
