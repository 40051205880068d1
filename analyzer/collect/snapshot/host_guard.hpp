#pragma once

#include <vector>

#include "collect/device.hpp"

namespace warpgauge {

// Saves and restores host-visible memory. CPU threads are not held and may write beside the kernel, so only the bytes
// that the kernel changes are ever written.
class HostGuard {
 public:
  HostGuard(Device& device, const std::vector<Span>& spans);

  void close();  // after the program's own launch
  void rewind();
  // After a replay: true if it left the bytes that the program's launch left.
  bool observe();
  void put_back();

  [[nodiscard]] bool empty() const { return empty_; }
  [[nodiscard]] bool saw_cpu_writes() const { return cpu_active_; }

 private:
  struct Area {
    Address base = 0;
    std::vector<char> before, after, mask;
    std::vector<char> expected;  // what the area held when we last saw or wrote it
  };
  void write(Area& area, const std::vector<char>& bytes, const std::vector<char>& mask);
  void notice_cpu_writes(Area& area);
  void read(const Area& area);

  Device& device_;
  std::vector<Area> areas_;
  std::vector<char> now_;
  bool empty_;
  bool cpu_active_ = false;
  bool unobserved_replay_ = false;
};

}  // namespace warpgauge
