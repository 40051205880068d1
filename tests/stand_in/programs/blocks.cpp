// Uses the library as a program would, after CUDA has started unless ATTACH_FIRST is set. Its arguments are the blocks'
// options.

#include <warpgauge.hpp>

#include "gpu.hpp"

int main(int argc, char** argv) try {
  const warpgauge::Options options(argv + 1, argv + argc);
  if (std::getenv("ATTACH_FIRST") != nullptr) warpgauge::attach();
  const Gpu gpu;
  const CUdeviceptr cell = make_cell(10);
  launch(gpu.increment, cell);
  {
    const warpgauge::Block dropped(options);
    launch(gpu.increment, cell);
  }
  for (int i = 0; i < 3; ++i) {
    warpgauge::Block block(options);
    launch(gpu.increment, cell);
    std::fputs(block.end().render("digest").c_str(), stdout);
  }
  std::printf("result %llu\n", read_cell(cell));
} catch (const warpgauge::Failure& failure) {
  std::printf("%s: %s\n", failure.code.c_str(), failure.what());
  return 1;
}
