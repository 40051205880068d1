// A library whose constructor launches a kernel after a long time, holding the dynamic loader's lock throughout.

#include <chrono>
#include <thread>

#include "gpu.hpp"

namespace {

struct SlowPlugin {
  SlowPlugin() {
    std::this_thread::sleep_for(std::chrono::seconds(3));  // longer than a launch stays deferred
    const Gpu gpu;
    const CUdeviceptr cell = make_cell(20);
    launch(gpu.increment, cell);
    std::printf("plugin %llu\n", read_cell(cell));
  }
};

const SlowPlugin plugin;

}  // namespace
