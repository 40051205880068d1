// Graph and application replay, and every kind of replay with a failure at each of its steps.

#include "collect/replay/graph_replay.hpp"
#include "collect/replay/single_pass.hpp"
#include "fakes/fake_profiler.hpp"
#include "unit/catch.hpp"

using namespace warpgauge;
using namespace warpgauge::fakes;

namespace {

const Strings restoring_calls{"fingerprint", "copy", "read", "write", "export_array", "import_array"};

struct Node {
  std::shared_ptr<FakeKernel> kernel;
  bool selected;
};

struct FakeGraph final : GraphRun {
  void describe(RunnerJob& job) const override {
    for (const Step& step : steps) {
      if (step.selected) job.add_kernel(*step.selected, true);
    }
  }
};

void launch_graph(Rig& rig, const std::vector<Node>& nodes, const std::string& hazard = "") {
  auto graph = std::make_unique<FakeGraph>();
  graph->hazard = hazard;
  for (const Node& node : nodes) {
    graph->steps.push_back({[&node] { node.kernel->launch(); }, node.selected ? node.kernel : nullptr});
    graph->roots.push_back(node.kernel->roots.at(0));
  }
  GraphReplay replay(rig.gpu, rig.store, rig.reporter, Seconds(1), std::move(graph));
  for (const Node& node : nodes) rig.gpu.run_kernel(node.kernel->body);
  replay.finish(rig.replay, rig.runner, "");
}

// Runs `program` once for each call that it makes to the hardware, with that call failing. Whatever fails, memory ends
// as in a clean run (or the program is stopped), and any number that is reported is the clean run's.
void fail_at_every_step(const std::function<void(Rig&)>& program) {
  Rig clean;
  program(clean);
  REQUIRE_FALSE(clean.reporter.done.empty());
  for (const auto& entry : clean.reporter.done) REQUIRE(entry.second.status == Status::measured);

  int survived = 0;
  for (int run = 0; run < 2 * clean.gpu.calls; ++run) {
    Rig rig;
    rig.gpu.fail_at = run / 2 + 1;
    rig.gpu.stay_down = run % 2 == 1;
    bool stopped = false;
    try {
      program(rig);
    } catch (const Unrecoverable&) {
      stopped = true;
    }
    CAPTURE(rig.gpu.fail_at, rig.gpu.stay_down, rig.gpu.failed_call);
    REQUIRE_FALSE(rig.gpu.failed_call.empty());
    REQUIRE_FALSE((rig.gpu.in_pass || rig.sampler.open || rig.instruction_counter.open));
    if (stopped) {
      // One failure can stop the program only while memory is being put back, which nothing can be done without.
      REQUIRE((rig.gpu.stay_down || contains(restoring_calls, rig.gpu.failed_call)));
    } else {
      ++survived;
      REQUIRE(rig.gpu.buffers.empty());
      REQUIRE(rig.gpu.memory() == clean.gpu.memory());
      REQUIRE(rig.reporter.each_done_once());
    }
    for (const auto& [sequence, launch] : rig.reporter.done) {
      const Launch& right = clean.result(sequence);
      REQUIRE(launch.problem().empty() == (launch.status == Status::measured));
      if (launch.status == Status::measured || !launch.counters.numbers.empty()) {
        REQUIRE(rig.counter(sequence) == clean.counter(sequence));
      }
      if (launch.counts) REQUIRE(launch.counts->module == right.counts->module);
      if (launch.samples) REQUIRE(launch.samples->module == right.samples->module);
    }
  }
  // Half of the runs fail once, and most of those must come through.
  REQUIRE(survived > clean.gpu.calls * 3 / 4);
}

}  // namespace

TEST_CASE("A failure at any step of one launch harms nothing") {
  const bool full = GENERATE(false, true);
  const bool evict = GENERATE(true, false);
  fail_at_every_step([=](Rig& rig) {
    if (full) rig.gpu.device_room = 0;
    rig.request.evict_l2 = evict;
    rig.request.sample = rig.request.count_instructions = true;
    rig.launch(rig.increment(rig.gpu.add_region({41})));
  });
}

TEST_CASE("A failure at any step of a window harms nothing") {
  fail_at_every_step([](Rig& rig) {
    rig.request.defer_first = rig.request.sample = rig.request.count_instructions = true;
    const Address input = rig.gpu.add_region({1});
    const Address output = rig.gpu.add_region({0});
    for (const Word next_input : {20, 300}) {
      rig.launch(
          rig.kernel({input, output}, [&] { rig.gpu.store(output, rig.gpu.load(output) + rig.gpu.load(input)); }));
      rig.gpu.poke(input, next_input);
    }
    rig.replay.flush();
  });
}

TEST_CASE("A failure at any step of later rounds harms nothing") {
  fail_at_every_step([](Rig& rig) {
    rig.request.in_rounds = rig.request.count_instructions = true;
    rig.gpu.kernel_nanoseconds = 1e8;
    rig.reporter.wishes[0] = {{"second"}, {"third"}};
    rig.launch(rig.increment(rig.gpu.add_region({41})));
  });
}

TEST_CASE_METHOD(Rig, "Later rounds replay only the launches that lack something, and their results merge") {
  request.in_rounds = request.defer_first = true;
  gpu.kernel_nanoseconds = 1e8;
  reporter.wishes = {{0, {{"a"}, {"c"}}}, {2, {{"a", "b"}}}};
  const Address x = gpu.add_region({10});
  for (int i = 0; i < 3; ++i) launch(increment(x));
  replay.flush();
  CHECK(counters.sessions == std::vector<std::size_t>{3, 2, 1});
  CHECK(*result(0).counters.names == Strings{"a", "b", "c", "loaded"});
  CHECK(result(0).counters.numbers == std::vector<double>{10, 10, 10, 10});
  CHECK(result(2).counters.find("b") == 12);
  CHECK_FALSE(result(1).counters.find("a"));
  CHECK(std::vector{result(0).passes, result(1).passes, result(2).passes} == std::vector<std::uint32_t>{9, 3, 6});
  CHECK(gpu.peek(x) == 13);
}

TEST_CASE_METHOD(Rig, "A budget that ends in the padding passes keeps the counters that were collected") {
  request.in_rounds = request.count_instructions = counters.padding_runs_out_of_time = true;
  gpu.kernel_nanoseconds = 1e8;
  launch(increment(gpu.add_region({10})));
  CHECK(counter() == 10);
  CHECK((result().status == Status::measured && result().counts));
}

TEST_CASE("A failure at any step harms no array") {
  const bool varies = GENERATE(false, true);
  CAPTURE(varies);
  fail_at_every_step([=](Rig& rig) {
    FakeDevice& gpu = rig.gpu;
    const Address x = gpu.add_region({5});
    const std::uint64_t surface = gpu.add_array(10, true);
    rig.launch(rig.kernel(
        {x}, [&] { gpu.store(x, gpu.load(x) + ++gpu.texel(surface) + Word(varies ? gpu.kernels_run : 0)); }));
  });
}

TEST_CASE("A failure at any step of a hand-over to the runner harms nothing") {
  fail_at_every_step([](Rig& rig) {
    const Address x = rig.gpu.add_region({5}, MemoryKind::host_visible);
    rig.launch(rig.increment(x));
    launch_graph(rig, {{rig.increment(x), true}});
    REQUIRE(rig.gpu.kernels_run == 2);
  });
}

TEST_CASE("A failure at any step of a graph harms nothing") {
  fail_at_every_step([](Rig& rig) {
    const Address x = rig.gpu.add_region({1});
    launch_graph(rig, {{rig.increment(x), true}, {rig.increment(x), false}, {rig.increment(x), true}});
  });
}

TEST_CASE("A failure at any step of a run of application replay harms nothing") {
  const int task = GENERATE(0, 1, 2);
  fail_at_every_step([=](Rig& rig) {
    rig.request.sample = task == 1;
    rig.request.count_instructions = task == 2;
    rig.request.pass = 2;
    rig.reporter.images[0] = "41\n41\n";
    SinglePass pass(rig.hardware, rig.request, rig.reporter);
    rig.launch(rig.increment(rig.gpu.add_region({41})), pass);
  });
}

TEST_CASE_METHOD(Rig, "A graph's nodes") {
  const Address x = gpu.add_region({10});
  std::vector<Node> nodes{{increment(x), false}, {increment(x), true}, {increment(x), true}};
  SECTION("are each measured with the input that they had") {
    launch_graph(*this, nodes);
    CHECK(counter(1) == 11);
    CHECK(counter(2) == 12);
    CHECK(reporter.notes.empty());
  }
  SECTION("get a note if they compute something else one by one") {
    nodes[0].kernel = kernel({x}, [&] { gpu.store(x, 10 + Word(gpu.kernels_run)); });
    launch_graph(*this, nodes);
    REQUIRE(reporter.notes.size() == 2);
    CHECK_THAT(reporter.notes[0], says("other inputs"));
  }
  SECTION("are skipped if the graph cannot be taken apart") {
    launch_graph(*this, nodes, "It has a conditional node.");
    CHECK_THAT(result(2).problem(), says("conditional node") && says("outside a graph"));
    CHECK(gpu.kernels_run == 3);
  }
  SECTION("are not sent to application replay, which is no remedy for them") {
    nodes[0].kernel->roots = {gpu.add_region({0}, MemoryKind::foreign, "the device heap")};
    launch_graph(*this, nodes);
    CHECK_THAT(result(1).problem(), says("the device heap") && !says("--replay-mode"));
  }
  CHECK(gpu.peek(x) == 13);
  CHECK(reporter.done.size() == 2);
  CHECK(reporter.each_done_once());
  CHECK(gpu.buffers.empty());
}

TEST_CASE("Application replay carries the counter image from run to run, and replays nothing") {
  std::map<std::uint64_t, std::string> images;
  for (std::uint32_t run = 0; run < FakeCounters::pass_count; ++run) {
    Rig rig;
    rig.request.pass = run;
    rig.reporter.images = images;
    SinglePass pass(rig.hardware, rig.request, rig.reporter);
    const Address heap = rig.gpu.add_region({8}, MemoryKind::foreign);
    rig.launch(rig.increment(heap), pass);
    rig.launch(rig.increment(heap), pass);
    images = rig.reporter.images;

    const bool last = run + 1 == FakeCounters::pass_count;
    CHECK(rig.counter(0) == (last ? 8 : -1));
    CHECK(rig.counter(1) == (last ? 9 : -1));
    CHECK(rig.result(1).passes == FakeCounters::pass_count);
    CHECK(rig.gpu.kernels_run == 2);
  }
}

TEST_CASE_METHOD(Rig, "In application replay, zero samples are a failure") {
  request.sample = true;
  sampler.hits_per_run = 0;
  SinglePass pass(hardware, request, reporter);
  launch(increment(gpu.add_region({1})), pass);
  CHECK(result().status == Status::partial);
  CHECK_THAT(result().problem(), says("no samples"));
  CHECK_FALSE(sampler.open);
}

TEST_CASE_METHOD(Rig, "In application replay, instructions are not counted without the counters") {
  counters.forbidden = request.count_instructions = true;
  SinglePass pass(hardware, request, reporter);
  launch(increment(gpu.add_region({1})), pass);
  CHECK_THAT(result().problem(), says("forbidden"));
  CHECK_FALSE(instruction_counter.ever_begun);
}
