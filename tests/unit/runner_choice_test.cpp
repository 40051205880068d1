// Which launches go to the runner, and what it is given.

#include "fakes/fake_profiler.hpp"
#include "unit/catch.hpp"

using namespace warpgauge;
using namespace warpgauge::fakes;

TEST_CASE_METHOD(Rig, "A write to managed memory behind a biased pointer is not replayed in place") {
  const Address x = gpu.add_region({7}, MemoryKind::host_visible);
  const auto biased = kernel({x - 4000}, [&] { gpu.store(x, gpu.load(x) + 1); });
  const bool is_a_whole_parameter = GENERATE(false, true);
  if (is_a_whole_parameter) biased->lone_words = biased->roots;
  launch(biased);
  CHECK(gpu.peek(x) == 8);
  CHECK((gpu.kernels_run == 1 && runner.commands.size() == 1));
  CHECK(counter() == (is_a_whole_parameter ? 7 : 0));  // only then does the runner get the memory
}

TEST_CASE_METHOD(Rig, "A write to shared memory behind a disguised pointer is not replayed in place") {
  const Address x = gpu.add_region({7}, MemoryKind::shared);
  const Address table = gpu.add_region({~x});
  launch(kernel({table}, [&] { gpu.store(~gpu.peek(table), gpu.load(x) + 1); }));
  CHECK((gpu.peek(x) == 8 && gpu.kernels_run == 1 && runner.commands.size() == 1));
}

TEST_CASE_METHOD(Rig, "A launch that others could see again goes to the runner, and runs here only once") {
  const MemoryKind kind = GENERATE(MemoryKind::host_visible, MemoryKind::shared, MemoryKind::device);
  gpu.came_late = kind == MemoryKind::device;
  gpu.add_region({1000});
  const Address x = gpu.add_region({10}, kind);
  SECTION("with the memory that it had and can reach") {
    for (int i = 0; i < 3; ++i) launch(increment(x));
    gpu.poke(x, 77);
    replay.flush();
    CHECK(std::vector{counter(0), counter(1), counter(2)} == std::vector<double>{10, 11, 12});
    CHECK(runner.commands == std::vector<std::size_t>{1, 2});
    CHECK((gpu.kernels_run == 3 && gpu.peek(x) == 77));
  }
  SECTION("and is skipped if the runner cannot be used") {
    if (GENERATE(true, false)) {
      runner.failure = {ProblemCode::no_room, "The GPU has no room.", ""};
    } else {
      gpu.device_room = 0;
    }
    launch(increment(x));
    CHECK_THAT(result().problem(), says("no room") && says(gpu.came_late ? "attach()" : "--replay-mode application"));
    CHECK((gpu.kernels_run == 1 && gpu.peek(x) == 11));
  }
  CHECK(reporter.each_done_once());
  CHECK(gpu.buffers.empty());
}

TEST_CASE_METHOD(Rig, "The runner gets what a launch wrote through a disguised pointer") {
  gpu.came_late = true;
  const Address x = gpu.add_region({7});
  launch(kernel({~x}, [&] { gpu.store(x, gpu.load(x) + 1); }));
  CHECK(counter() == 7);
}

TEST_CASE_METHOD(Rig, "Copies of managed memory do not pile up until a launch finds no room") {
  const Address x = gpu.add_region(std::vector<Word>(1024), MemoryKind::host_visible);
  gpu.device_room = 100000;
  for (int i = 0; i < 40; ++i) launch(increment(x));
  replay.flush();
  for (int i = 0; i < 40; ++i) CHECK(counter(i) == i);
}

TEST_CASE_METHOD(Rig, "A launch that only prefers the runner is replayed in place if that fails") {
  request.prefers_runner = true;
  const Address x = gpu.add_region({10});
  launch(increment(x));
  CHECK((counter(0) == 10 && gpu.kernels_run == 1));
  runner.failure = {ProblemCode::no_room, "The GPU has no room.", ""};
  launch(increment(x));
  replay.flush();
  CHECK((counter(1) == 11 && result(1).status == Status::measured && gpu.peek(x) == 12));
}

TEST_CASE_METHOD(Rig, "Experiments go to the runner, with the memory that their launch had") {
  request.experiments = true;
  if (GENERATE(false, true)) runner.failure = {ProblemCode::no_room, "The GPU has no room.", ""};
  const Address x = gpu.add_region({10});
  for (int i = 0; i < 4; ++i) launch(increment(x));
  replay.flush();
  CHECK(runner.experimented_on == std::vector<Word>{11, 13});
  CHECK((counter(3) == 13 && result(3).status == Status::measured && gpu.peek(x) == 14));
  CHECK((reporter.each_done_once() && gpu.buffers.empty()));
}
