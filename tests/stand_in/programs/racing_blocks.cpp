// Begins and ends blocks while other threads launch. Its arguments are the blocks' options.

#include <atomic>
#include <thread>
#include <vector>
#include <warpgauge.hpp>

#include "gpu.hpp"

int main(int argc, char** argv) try {
  const warpgauge::Options options(argv + 1, argv + argc);
  const Gpu gpu;
  std::atomic<int> wrong_results{0};
  // The threads launch at full speed around each block's end, and slowly otherwise: a triage analyses every launch.
  std::atomic<int> quick_launches{0};
  std::vector<std::jthread> launchers(2);
  for (std::jthread& launcher : launchers) {
    launcher = std::jthread([&](const std::stop_token& stop) {
      MUST(cuCtxPushCurrent(gpu.context));
      const CUdeviceptr cell = make_cell(10);
      Word launches = 0;
      // A new shape is selected, so a launch is often waiting at the gate when the block ends.
      for (; !stop.stop_requested(); ++launches) {
        launch(gpu.increment, cell, 1 + launches % 3);
        if (quick_launches-- <= 0) std::this_thread::sleep_for(std::chrono::microseconds(500));
      }
      wrong_results += read_cell(cell) != 10 + launches ? 1 : 0;
    });
  }
  const CUdeviceptr cell = make_cell(10);
  int blocks = 0;
  for (; blocks < 60; ++blocks) {
    warpgauge::Block block(options);
    launch(gpu.increment, cell);
    constexpr int burst = 2000;
    for (quick_launches = burst; quick_launches == burst;) std::this_thread::yield();
    (void)block.end();
  }
  launchers.clear();
  std::printf("%d blocks, %d wrong results\n", blocks, wrong_results.load());
} catch (const warpgauge::Failure& failure) {
  std::printf("%s: %s\n", failure.code.c_str(), failure.what());
  return 1;
}
