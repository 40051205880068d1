#pragma once

#include "collect/measurer.hpp"

namespace warpgauge {

// For a kernel of a closed library that may not be replayed in place, and so nowhere: it reads one pass of counters
// during the program's own launch.
class UnreplayedPass {
 public:
  UnreplayedPass(const Hardware& hardware, const Request& request, Reporter& reporter)
      : hardware_(hardware), request_(request), reporter_(reporter) {}

  // With the device idle. `why` is what a Checkpoint would give as its need of the runner. If anything fails
  // from here to the return of `end`, call `abandon`.
  void begin(Launch& record, const Problem& why);
  // With the launch done.
  void end(Launch& record);
  void abandon() noexcept { hardware_.counters.abandon(); }

 private:
  Hardware hardware_;
  const Request& request_;
  Reporter& reporter_;
  Strings counters_;
  std::optional<Problem> shortfall_;
};

}  // namespace warpgauge
