// A library that launches kernels while it is loaded and unloaded, when its thread holds the dynamic loader's lock.

#include "gpu.hpp"

namespace {

struct Plugin {
  Plugin() { count_up(2); }
  Plugin(const Plugin&) = delete;
  Plugin& operator=(const Plugin&) = delete;
  ~Plugin() {
    count_up(12);
    MUST(cuModuleUnload(gpu.module));
  }

  void count_up(int launches) const {
    for (int i = 0; i < launches; ++i) launch(gpu.increment, cell);
    std::printf("%llu\n", read_cell(cell));
  }

  Gpu gpu;
  CUdeviceptr cell = make_cell(10);
};

const Plugin plugin;

}  // namespace
