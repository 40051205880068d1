// A library that launches a kernel of the program's. Tests copy it under the name that they want it to have.

#include <mutex>
#include <thread>

#include "gpu.hpp"

namespace {

std::mutex library_lock;

}  // namespace

#define EXPORTED extern "C" __attribute__((visibility("default")))

EXPORTED void launch_from_library(CUfunction kernel, CUdeviceptr cell) { launch(kernel, cell); }

// Another thread has time to come and wait for the lock.
EXPORTED void launch_under_lock(CUfunction kernel, CUdeviceptr cell) {
  const std::lock_guard lock(library_lock);
  std::this_thread::sleep_for(std::chrono::milliseconds(600));
  launch(kernel, cell);
}

EXPORTED void wait_for_lock() { const std::lock_guard lock(library_lock); }
