#pragma once

#include <mutex>
#include <set>
#include <thread>

#include "collect/cupti/api/api.hpp"

namespace warpgauge {

// Asks the driver. A stream that it does not know counts as being captured.
bool is_capturing(CUstream stream);

// The streams whose work the program is recording into a graph. While there is one, synchronising is an error.
// Thread-safe.
class StreamCaptures {
 public:
  void begin(CUstream stream);
  void end(CUstream stream);

  [[nodiscard]] bool any() const;
  [[nodiscard]] bool any_of_this_thread() const;
  [[nodiscard]] bool takes_in(CUstream stream) const { return any() && is_capturing(stream); }

 private:
  mutable std::mutex mutex_;
  std::set<std::pair<CUstream, std::thread::id>> open_;
};

}  // namespace warpgauge
