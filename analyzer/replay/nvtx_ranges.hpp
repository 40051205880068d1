#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "base/text.hpp"

namespace warpgauge {

// The NVTX ranges that are open, and the filters that choose launches by them. Thread-safe.
//
// A filter is [domain@]name, with "/" between nested push/pop ranges, "," between start/end ranges that must all be
// open, and "*" for any name. A trailing "/" and brackets are accepted and change nothing.
class NvtxRanges {
 public:
  struct Range {
    std::string domain, name;
  };
  using Open = std::vector<Range>;

  void push(std::thread::id thread, Range range);
  void pop(std::thread::id thread, const std::string& domain);
  void start(std::uint64_t id, Range range);
  void end(std::uint64_t id);

  // The ranges around a launch, outermost first. A thread that has pushed none, as a worker of autograd has not, is
  // taken to work for the other threads, and `borrowed` is set if their ranges were used.
  Open around(std::thread::id thread, bool& borrowed) const;
  [[nodiscard]] Strings names_seen() const;

  static bool matches(const std::string& filter, const Open& open);

 private:
  void remember(const Range& range);

  mutable std::mutex mutex_;
  std::map<std::thread::id, Open> stacks_;
  std::map<std::uint64_t, Range> started_;
  std::set<std::string> seen_;
};

}  // namespace warpgauge
