#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <thread>

#include "base/host_clock.hpp"
#include "base/overhead.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "capture/nvtx_filter.hpp"

namespace warpgauge {

// The NVTX ranges that are open. Thread-safe.
class NvtxRanges {
 public:
  using Range = NvtxRange;
  using Open = OpenRanges;

  void push(std::thread::id thread, Range range);
  void pop(std::thread::id thread, const std::string& domain);
  void start(std::uint64_t id, Range range);
  void end(std::uint64_t id);

  // Whether a thread's launches count as inside the ranges of other threads. The main thread's do not, once it has
  // pushed a range itself. A worker's do while it has no range open. Those of an autograd thread always do, and its
  // operators' ranges nest inside the other threads'.
  enum class Role { main, worker, autograd };
  struct Around {
    Open open;
    bool borrowed = false;  // some are another thread's
  };
  [[nodiscard]] Around around(std::thread::id thread, Role role) const;
  [[nodiscard]] Around around_this_thread() const;
  [[nodiscard]] Strings names_seen() const;
  // It changes whenever a range opens or closes.
  [[nodiscard]] std::uint64_t version() const { return version_; }

  // Puts `host_time`, and the ranges that are open, on CUPTI's clock.
  void use_clock_that_reads(std::uint64_t now);

  struct Visit {
    Open path;  // the range itself is the last
    std::uint32_t thread = 0;
    std::uint64_t start = 0;  // of `host_time`
  };
  // The receiver is called under our lock as each range ends. The one that it replaces gets those that are still open.
  void report_visits_to(std::function<void(const Visit&)> receiver);

 private:
  struct Entered {
    Range range;
    std::uint32_t thread;
    std::uint64_t start;
  };
  using Stack = std::vector<Entered>;

  Entered enter(Range range);
  void report(Stack::const_iterator outermost, Stack::const_iterator range) const;

  mutable std::mutex mutex_;
  std::map<std::thread::id, Stack> stacks_;
  std::map<std::uint64_t, Stack> started_;  // by id; each holds one range
  std::set<std::string> seen_;
  std::function<void(const Visit&)> receiver_;
  std::atomic<std::uint64_t> version_{1};
};

}  // namespace warpgauge
