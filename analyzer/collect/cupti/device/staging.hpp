#pragma once

#include "collect/cupti/api/api.hpp"

namespace warpgauge {

// Copies between the device and ordinary host memory. The driver does that on one thread, page faults included. Here
// the GPU fills one half of a pinned buffer while several threads empty the other, or the other way round.
class Staging {
 public:
  explicit Staging(CUstream stream);
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging();

  void read(std::span<const Transfer> transfers);
  void write(std::span<const Transfer> transfers);

 private:
  [[nodiscard]] char* slot(std::size_t transfer) const;

  CUstream stream_;
  void* pinned_ = nullptr;
};

}  // namespace warpgauge
