// Loads a library while a launch of its first block waits to be replayed. Its arguments are the block's options.

#include <warpgauge.hpp>

#include "gpu.hpp"
#include "load_plugin.hpp"

int main(int argc, char** argv) try {
  const Gpu gpu;
  const CUdeviceptr cell = make_cell(10);
  warpgauge::Block block(warpgauge::Options(argv + 1, argv + argc));
  launch(gpu.increment, cell);
  load_plugin("libslow_plugin.so");
  std::fputs(block.end().render("digest").c_str(), stdout);
  std::printf("result %llu\n", read_cell(cell));
} catch (const std::exception& failure) {
  std::puts(failure.what());
  return 1;
}
