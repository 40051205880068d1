// The part of NVML that tells how many processes use a GPU.

#include <string>

#include "machine.hpp"

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

int nvmlInit_v2() { return 0; }

int nvmlDeviceGetHandleByUUID(const char* /*uuid*/, void** /*device*/) { return 0; }

int nvmlDeviceGetComputeRunningProcesses_v3(void* /*device*/, unsigned* count, void* /*processes*/) {
  constexpr int needs_more_room = 7;
  *count = stand_in::setting("STAND_IN_NEIGHBOUR").empty() ? 1 : 2;
  return needs_more_room;
}
}
// NOLINTEND(readability-identifier-naming)
