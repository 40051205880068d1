#include <random>

#include "collect/probes/results.hpp"
#include "fakes/fake_profiler.hpp"
#include "unit/catch.hpp"

using namespace warpgauge;
using namespace warpgauge::fakes;

TEST_CASE_METHOD(Rig, "An in-place kernel sees its own input in every pass, and leaves the program's result") {
  const Word start = GENERATE(0, 41);  // zeros are restored without a copy
  request.evict_l2 = GENERATE(true, false);
  request.sample = request.count_instructions = true;
  const Address x = gpu.add_region({start});
  launch(increment(x));

  CHECK(gpu.peek(x) == start + 1);
  REQUIRE(result().status == Status::measured);
  CHECK(counter() == start);
  CHECK(result().samples->module == concat(start));
  CHECK(result().counts->module == concat(start));
  CHECK(result().passes == FakeCounters::pass_count);
  CHECK(result().timings == std::vector<double>(5, gpu.kernel_nanoseconds));
  CHECK(result().notes.empty());
  CHECK((gpu.evictions > 0) == request.evict_l2);
  CHECK(gpu.buffers.empty());
}

TEST_CASE_METHOD(Rig, "Writes on both sides of a chunk boundary are restored") {
  const Address x = gpu.add_region(std::vector<Word>(chunk_size / 8 + 1, 3));
  launch(kernel({x}, [&] {
    for (const Address at : {x + chunk_size - 8, x + chunk_size}) gpu.store(at, gpu.load(at) * 2);
  }));
  CHECK(counter() == 6);
  CHECK(gpu.peek(x + chunk_size - 8) == 6);
  CHECK(gpu.peek(x + chunk_size) == 6);
}

TEST_CASE_METHOD(Rig, "The program keeps its own result from a kernel that varies from run to run") {
  const Address x = gpu.add_region({7});
  launch(kernel({x}, [&] { gpu.store(x, gpu.load(x) + 100 * Word(gpu.kernels_run)); }));
  CHECK(gpu.peek(x) == 107);
  CHECK(counter() == 7);
  CHECK_THAT(join(texts_of(result().notes), " "), says("did not write exactly"));
}

TEST_CASE_METHOD(Rig, "Replays of an atomic queue may write what the program's launch did not") {
  const std::vector<Address> slots{gpu.add_region({1}), gpu.add_region({0}), gpu.add_region({20})};
  launch(kernel(slots, [&] {
    for (const Address slot : slots) gpu.load(slot);
    gpu.store(slots[gpu.kernels_run % slots.size()], 999);
  }));
  CHECK(counter() == 21);
  CHECK(std::vector{gpu.peek(slots[0]), gpu.peek(slots[1]), gpu.peek(slots[2])} == std::vector<Word>{1, 999, 20});
}

TEST_CASE_METHOD(Rig, "On a full GPU") {
  const Address unrelated = gpu.add_region({5});
  const Address leaf = gpu.add_region({1, 40});
  const Address table = gpu.add_region({gpu.add_region({leaf + 8})});
  gpu.add_region(std::vector<Word>(4096, 9));
  gpu.device_room = 8192;
  const auto follow = [&] { gpu.store(gpu.peek(gpu.peek(table)), gpu.load(leaf + 8) + 1); };

  SECTION("what pointers in memory lead to is saved, on the host") {
    launch(kernel({table}, follow));
    CHECK(counter() == 40);
    CHECK(gpu.peek(leaf + 8) == 41);
    CHECK(gpu.host_writes > 0);
  }
  SECTION("a pointer just past the end of an array reaches it") {
    launch(kernel({unrelated + 8}, [&] { gpu.store(unrelated, gpu.load(unrelated) + 1); }));
    CHECK(counter() == 5);
  }
  SECTION("a write to what was not saved skips the launch") {
    launch(kernel({table}, [&] { gpu.store(unrelated, 6); }));
    CHECK(result().status == Status::skipped);
    CHECK_THAT(result().problem(), says("not saved") && says("--replay-mode application"));
    CHECK(gpu.kernels_run == 1);
    CHECK(gpu.peek(unrelated) == 6);
  }
  SECTION("with the host full too, the launch is skipped") {
    gpu.host_room = 0;
    launch(kernel({table}, follow));
    CHECK(result().status == Status::skipped);
    CHECK(gpu.peek(leaf + 8) == 41);
  }
  SECTION("a replay that writes what was not saved stops the program") {
    CHECK_THROWS_AS(launch(kernel({table}, [&] { gpu.store(gpu.kernels_run == 1 ? leaf : unrelated, 6); })),
                    Unrecoverable);
  }
}

TEST_CASE_METHOD(Rig, "A copy on the host is kept until its memory changes or is freed") {
  gpu.device_room = 0;
  const Address x = gpu.add_region({1});
  const auto saved_now = [&] {
    Snapshot snapshot(gpu, gpu.regions());
    store.save(snapshot, std::vector<std::size_t>{0});
    return std::weak_ptr(snapshot.saved[0]);
  };
  const auto first = saved_now();
  CHECK(saved_now().lock() == first.lock());
  gpu.poke(x, 2);
  const auto second = saved_now();
  CHECK((first.expired() && !second.expired()));
  gpu.free_region(x);
  gpu.add_region({3});
  saved_now();
  CHECK(second.expired());
}

TEST_CASE_METHOD(Rig, "Memory that cannot be restored matters only if the launch can reach it") {
  const Address peer = gpu.add_region({1}, MemoryKind::foreign, "another device's memory");
  const Address x = gpu.add_region({3});
  launch(increment(x));
  CHECK(counter(0) == 3);

  const int earlier_runs = gpu.kernels_run;
  launch(increment(peer));
  launch(kernel({gpu.add_region({peer})}, [] {}));
  for (const std::uint64_t sequence : {1, 2}) {
    CHECK(result(sequence).status == Status::skipped);
    CHECK_THAT(result(sequence).problem(), says("another device's memory") && says("--replay-mode application"));
  }
  CHECK(gpu.kernels_run == earlier_runs + 2);
  CHECK(gpu.peek(peer) == 2);
}

TEST_CASE_METHOD(Rig, "CUDA arrays") {
  const std::uint64_t surface = gpu.add_array(10, true);
  const std::uint64_t texture = gpu.add_array(5, false);
  const Address x = gpu.add_region({0});
  const auto accumulate = [&] { gpu.store(x, gpu.loaded = gpu.texel(surface) += gpu.texel(texture)); };
  SECTION("are restored, and their launches are not deferred") {
    request.defer_first = true;
    launch(kernel({x}, accumulate));
    CHECK(counter() == 15);
  }
  SECTION("skip the launch if there is no room to save them") {
    gpu.device_room = 8;
    launch(kernel({x}, accumulate));
    CHECK_THAT(result().problem(), says("CUDA arrays"));
  }
  CHECK(gpu.texel(surface) == 15);
  CHECK(gpu.buffers.empty());
}

TEST_CASE_METHOD(Rig, "A launch that cannot be replayed runs once, and says why") {
  const Address x = gpu.add_region({1});
  const auto selected = increment(x);
  std::string reason;
  SECTION("earlier work does not end") {
    gpu.busy = [] { return true; };
    reason = "Other GPU work was still running";
  }
  SECTION("it does not end") {
    gpu.busy = [&] { return gpu.kernels_run > 0; };
    reason = "did not finish within 10 s";
  }
  SECTION("it has a hazard") { reason = selected->hazard = "It calls malloc."; }
  launch(selected);
  CHECK(result().status == Status::skipped);
  CHECK_THAT(result().problem(), says(reason));
  CHECK(gpu.peek(x) == 2);
  CHECK(gpu.kernels_run == 1);
  CHECK(gpu.buffers.empty());
}

TEST_CASE_METHOD(Rig, "A launch that the driver refuses is not replayed") {
  replay.before(increment(gpu.add_region({1})));
  replay.after("CUDA_ERROR_INVALID_VALUE");
  CHECK_THAT(result().problem(), says("CUDA_ERROR_INVALID_VALUE"));
  CHECK(gpu.kernels_run == 0);
}

TEST_CASE_METHOD(Rig, "A replay in place that hangs for good stops the program") {
  gpu.busy = [&] { return gpu.kernels_run > 1; };
  CHECK_THROWS_AS(launch(increment(gpu.add_region({0}))), Unrecoverable);
}

TEST_CASE_METHOD(Rig, "Where counters are forbidden, a launch still has its timings, and no instructions are counted") {
  counters.forbidden = request.count_instructions = true;
  const Address x = gpu.add_region({1});
  launch(increment(x));
  CHECK(result().status == Status::partial);
  CHECK_THAT(result().problem(), says("forbidden"));
  CHECK(result().timings.size() == 5);
  CHECK(result().counters.numbers.empty());
  CHECK_FALSE(instruction_counter.ever_begun);
  CHECK(gpu.peek(x) == 2);
}

TEST_CASE_METHOD(Rig, "Passes that may be stale after counting instructions are thrown away") {
  request.count_instructions = true;
  counters.stale_sessions = 2;
  const Address x = gpu.add_region({1});
  launch(increment(x));
  CHECK(counters.sessions.size() == 3);
  CHECK(result().status == Status::measured);
  CHECK(result().passes == FakeCounters::pass_count);
  CHECK(counter() == 1);
  CHECK(gpu.peek(x) == 2);
}

TEST_CASE_METHOD(Rig,
                 "A plan of too few passes is padded if instructions are counted, so that no later pass is stale") {
  request.count_instructions = GENERATE(false, true);
  counters.counts_a_pass_a_session = true;
  launch(increment(gpu.add_region({1})));
  CHECK(counters.sessions.size() == (request.count_instructions ? PassHistory::safe_pass_count : 1));
  CHECK(counter() == 1);
}

TEST_CASE_METHOD(Rig, "A launch that CUPTI lost in one pass says so, and its neighbour is whole") {
  request.defer_first = true;
  counters.last_lacks_a_pass = true;
  const Address x = gpu.add_region({1});
  launch(increment(x));
  launch(increment(x));
  replay.flush();
  CHECK(result(0).status == Status::measured);
  CHECK(counter(0) == 1);
  CHECK(result(1).status == Status::partial);
  CHECK_THAT(result(1).problem(), says("lost a pass"));
  CHECK(gpu.peek(x) == 3);
}

TEST_CASE_METHOD(Rig, "PC sampling") {
  request.sample = true;
  const Address x = gpu.add_region({1});
  SECTION("repeats a short kernel until it has enough samples") {
    sampler.hits_per_run = 100;
    launch(increment(x));
    REQUIRE(result().samples);
    CHECK(total_of(*result().samples) >= 2000);
    CHECK(total_of(*result().samples) == 100 * result().samples->runs);
    CHECK(result().samples->module == "1");
  }
  SECTION("that finds nothing is a failure") {
    sampler.hits_per_run = 0;
    launch(increment(x));
    CHECK(result().status == Status::partial);
    CHECK_THAT(result().problem(), says("no samples"));
    CHECK_FALSE(result().samples);
  }
  CHECK(counter() == 1);
  CHECK(gpu.peek(x) == 2);
  CHECK_FALSE(sampler.open);
}

TEST_CASE_METHOD(Rig, "Launches after the first are deferred") {
  const Address input = gpu.add_region({10});
  const Address output = gpu.add_region({0});
  const auto accumulate = [&] { gpu.store(output, gpu.load(output) + gpu.load(input)); };
  launch(kernel({input, output}, accumulate));
  CHECK(counter(0) == 10);
  launch(kernel({input, output}, accumulate));
  gpu.poke(input, 100);
  launch(kernel({input, output}, accumulate));
  REQUIRE(reporter.done.size() == 1);
  REQUIRE(replay.has_pending());
  gpu.poke(input, 0);
  gpu.poke(output, 77);

  SECTION("and share their passes, with the inputs that each had") {
    gpu.add_region({5});
    const Memory at_flush = gpu.memory();
    replay.flush();
    CHECK(counter(1) == 20);
    CHECK(counter(2) == 120);
    CHECK(result(2).notes.empty());
    CHECK(counters.sessions == std::vector<std::size_t>{1, 2});
    CHECK(gpu.memory() == at_flush);
  }
  SECTION("and are reported as lost if their memory is freed") {
    gpu.free_region(input);
    replay.flush();
    CHECK_THAT(result(2).problem(), says("freed") && says("--defer no"));
  }
  SECTION("and can be abandoned without a call to the device") {
    const int calls = gpu.calls;
    replay.abandon({ProblemCode::lost, "The context is gone.", ""});
    CHECK(result(1).problem() == "The context is gone.");
    CHECK(gpu.calls == calls);
  }
  CHECK(gpu.peek(output) == 77);
  CHECK(reporter.each_done_once());
  CHECK_FALSE(replay.has_pending());
  CHECK(gpu.buffers.empty());
}

TEST_CASE_METHOD(Rig, "Nothing is deferred with --defer no, or without eviction") {
  (GENERATE(true, false) ? request.defer : request.evict_l2) = false;
  const Address x = gpu.add_region({1});
  for (int i = 0; i < 3; ++i) launch(increment(x));
  CHECK(counters.sessions == std::vector<std::size_t>{1, 1, 1});
}

TEST_CASE_METHOD(Rig, "A window is bounded") {
  const Address x = gpu.add_region({0});
  for (int i = 0; i < 257; ++i) launch(increment(x));
  CHECK(counters.sessions == std::vector<std::size_t>{1, 256});
  CHECK(counter(200) == 200);
}

TEST_CASE("Random programs compute what they compute unprofiled, and every counter is right") {
  const unsigned seed = GENERATE(1U, 2U, 3U);
  std::mt19937 random(seed);
  for (int program = 0; program < 20; ++program) {
    CAPTURE(seed, program);
    Rig rig;
    FakeDevice& gpu = rig.gpu;
    rig.request.evict_l2 = random() % 5 != 0;
    rig.request.defer_first = random() % 2 == 0;
    if (random() % 3 == 0) gpu.leave_room(random() % 2048);
    if (random() % 5 == 0) gpu.device_room = 32;

    std::map<Address, Word> model;
    const auto allocate = [&] {
      const Word fill = random() % 3;
      const std::size_t size = 1 + random() % 3;
      const Address base = gpu.add_region(std::vector<Word>(size, fill));
      for (std::size_t i = 0; i < size; ++i) model[base + 8 * i] = fill;
    };
    const auto any_word = [&] { return std::next(model.begin(), std::ptrdiff_t(random() % model.size()))->first; };
    allocate();
    std::vector<double> expected;
    for (int action = 0; action < 30; ++action) {
      const Address from = any_word();
      const Address to = any_word();
      switch (random() % 8) {
        case 0: allocate(); break;
        case 1: rig.replay.flush(); break;
        case 2: gpu.poke(to, model[to] = random() % 3); break;
        default:
          // Few values, so that chunks often return to zero or to earlier contents.
          rig.launch(
              rig.kernel({from, to}, [&gpu, from, to] { gpu.store(to, (gpu.load(from) + gpu.load(to) + 1) % 4); }));
          expected.push_back(double(model[from] + model[to]));
          model[to] = (model[from] + model[to] + 1) % 4;
      }
      REQUIRE(std::all_of(model.begin(), model.end(),
                          [&](const auto& word) { return gpu.peek(word.first) == word.second; }));
    }
    rig.replay.flush();
    std::vector<double> measured(expected.size());
    for (std::size_t i = 0; i < measured.size(); ++i) measured[i] = rig.counter(i);
    REQUIRE(measured == expected);
    REQUIRE(gpu.buffers.empty());
  }
}

TEST_CASE_METHOD(Rig, "A launch records how far each argument's allocation reaches") {
  const Address x = gpu.add_region({1, 2, 3, 4});
  const Address y = gpu.add_region({5});
  const auto reader = kernel({x + 8, 7, y, x, y}, [] {});
  reader->argument_words = 4;  // the last root stands for a global variable
  launch(reader);
  CHECK(result().pointers == std::vector<ArgumentPointer>{{0, 0, 24}, {8, 1, 8}, {12, 0, 32}});
}
