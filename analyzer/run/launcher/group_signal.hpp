#pragma once

#include <sys/types.h>

#include "base/files.hpp"

namespace warpgauge {

// Tells whether a signal was sent to our whole process group or to us alone, which the signal itself does not say. It
// keeps an idle child in the group, which such a signal ends. The child is `cat`, and no fork of ours, so that
// `pkill warpgauge` does not reach it.
class GroupSignalDetector {
 public:
  GroupSignalDetector();
  GroupSignalDetector(const GroupSignalDetector&) = delete;
  GroupSignalDetector& operator=(const GroupSignalDetector&) = delete;
  ~GroupSignalDetector();

  // Ends the child, so only the first call can tell. False also if there is no `cat`.
  bool group_received(int signal);

 private:
  int wait_for_child();

  Descriptor input_;  // the child exits when this is closed, so it cannot outlive us
  pid_t child_ = 0;
};

}  // namespace warpgauge
