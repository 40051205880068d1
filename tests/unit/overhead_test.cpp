#include "run/overhead/removal.hpp"
#include "unit/catch.hpp"

using namespace warpgauge;

namespace {

// A program on a host whose clock counts microseconds, and a GPU that runs each stream's work in order.
class TracedProgram {
 public:
  explicit TracedProgram(const std::string& second_kernel = "second") {
    trace_.names = {"cuLaunchKernel", "cuCtxSynchronize", "cuStreamWaitEvent", "cuMemcpyHtoDAsync", "cuLaunchHostFunc"};
    trace_.kernels = {{"first"}, {second_kernel}};
    trace_.scopes = {Scope(), Scope{{{"", "step"}}}};
  }

  void enter_step() { scope_ = 1; }
  void compute(std::uint64_t us) { now_ += us; }
  // The overhead of many short callbacks, or of one.
  void lose_bit_by_bit(std::uint64_t us) { now_ += us, lost_ += us; }
  void lose(std::uint64_t us) {
    lose_bit_by_bit(us);
    if (us >= 1000) trace_.hold_ups.emplace_back(1000 * (now_ - us), 1000 * now_);
  }
  void launch(std::uint64_t us, std::uint32_t stream = 0) {
    call(0, now_ + 5);
    std::uint64_t& free = free_from_[stream];
    const std::uint64_t start = std::max(now_, free + 1);
    free = start + us;
    trace_.events.push_back(
        {.start = 1000 * start, .end = 1000 * free, .subject = stream, .track = stream, .call = calls_});
  }
  // As the collector does it: it waits for the GPU before and after the launch.
  void measure(std::uint64_t us, std::uint32_t stream = 0) {
    lose(idle_from() - now_ + 5000);
    launch(us, stream);
    lose(idle_from() - now_ + 5000);
    trace_.overhead_marks.emplace_back(1000 * now_, 1000 * lost_);
  }
  void upload(std::uint64_t us = 1, std::uint32_t stream = 0) {
    launch(us, stream);
    trace_.events[trace_.events.size() - 2].subject = 3;
    trace_.events.back().kind = EventKind::copy;
    trace_.events.back().direction = CopyDirection::to_device;
  }
  void launch_host_function() { call(4, now_ + 5); }
  void synchronise() { call(1, idle_from() + 2); }
  void wait_for_other_stream() { call(2, now_ + 1); }

  // From the first selected kernel's start to the last one's end, once the overhead is removed.
  double span() {
    Selection selection;
    selection.nvtx_include = {"step"};
    remove_overhead(trace_, selection, sms, peers);
    trace_.check();
    std::uint64_t first = UINT64_MAX, last = 0;
    for (std::size_t i = 1; i < trace_.events.size(); ++i) {
      if (!trace_.events[i].is_on_gpu() || trace_.events[i - 1].scope == 0) continue;
      first = std::min(first, trace_.events[i].start);
      last = std::max(last, trace_.events[i].end);
    }
    return static_cast<double>(last - first) / 1000;
  }

  // Another process is held up from `ago` microseconds ago, for `us`.
  void hold_peer_up(std::uint64_t ago, std::uint64_t us) {
    peers.seen.resize(1);
    peers.seen[0].push_back({signed_time(1000 * (now_ - ago)), signed_time(1000 * (now_ - ago + us))});
  }

  [[nodiscard]] double assumed_waits() const { return static_cast<double>(trace_.assumed_waits_ns) / 1000; }

  [[nodiscard]] double uncertain() const { return static_cast<double>(trace_.uncertain_ns) / 1000; }

  std::uint64_t sms = 132;  // each kernel has one block
  Peers peers;

 private:
  [[nodiscard]] std::uint64_t idle_from() const { return std::max({now_, free_from_[0], free_from_[1]}); }
  void call(std::uint32_t name, std::uint64_t end) {
    trace_.overhead_marks.emplace_back(1000 * now_, 1000 * lost_);
    trace_.events.push_back({.start = 1000 * now_,
                             .end = 1000 * end,
                             .subject = name,
                             .call = ++calls_,
                             .scope = scope_,
                             .kind = EventKind::call});
    now_ = end;
  }

  Trace trace_;
  std::uint64_t now_ = 1000, lost_ = 0;
  std::array<std::uint64_t, 2> free_from_{};
  std::uint32_t calls_ = 0, scope_ = 0;
};

bool is_near(double value, double expected) { return std::abs(value - expected) <= 0.03 * expected; }

}  // namespace

TEST_CASE("Kernels that were measured one by one follow each other as if they had been queued") {
  TracedProgram program;
  program.enter_step();
  for (int i = 0; i < 10; ++i) program.measure(1000);
  CHECK(is_near(program.span(), 10 * 1000));
}

TEST_CASE("The host's own work after a synchronisation stays a gap, although measuring had emptied the queue") {
  TracedProgram program;
  program.enter_step();
  program.measure(1000);
  program.synchronise();
  program.compute(20000);
  program.launch(1000);
  CHECK(is_near(program.span(), 1000 + 20000 + 1000));
}

TEST_CASE("Streams overlap again unless one was told to wait") {
  for (const bool waits : {false, true}) {
    TracedProgram program;
    program.enter_step();
    program.measure(1000, 0);
    if (waits) program.wait_for_other_stream();
    program.measure(1000, 1);
    CHECK(is_near(program.span(), waits ? 2000 : 1000));
  }
}

TEST_CASE("Kernels that each fill the GPU do not come to overlap, and nor do copies in one direction") {
  TracedProgram kernels;
  kernels.sms = 1;
  kernels.enter_step();
  for (const std::uint32_t stream : {0, 1}) kernels.measure(1000, stream);
  CHECK(is_near(kernels.span(), 2000));

  TracedProgram copies;
  copies.enter_step();
  for (const std::uint32_t stream : {0, 1}) copies.upload(1000, stream), copies.measure(1500, stream);
  CHECK(is_near(copies.span(), 1000 + 1000 + 1500));
}

// Each step is 15 us of the program's own code, and a launch of 5 us, of which tracing takes three quarters.
TEST_CASE("A launch-bound step takes as long as in the warm-up, however much origins have slowed it") {
  constexpr int launches = 200;
  TracedProgram program;
  for (int i = 0; i < 3 * launches; ++i) program.compute(15), program.launch(2);
  program.enter_step();
  for (int i = 0; i < launches; ++i) program.compute(75), program.lose(100), program.launch(2);
  CHECK(is_near(program.span(), launches * 16.25));
  CHECK(program.uncertain() < 100);
}

TEST_CASE("A host function's launch keeps its time, since it is not traced on the GPU") {
  TracedProgram program;
  program.enter_step();
  for (int i = 0; i < 200; ++i) program.compute(15), program.launch(2), program.launch_host_function();
  CHECK(is_near(program.span(), 200 * 21.25));
}

// As in a backward pass, most of whose operators have no inputs for PyTorch's observer to describe.
TEST_CASE("A step takes as long as in the warm-up also if too much of it was counted as overhead") {
  TracedProgram program;
  for (int i = 0; i < 300; ++i) program.compute(45), program.launch(2);
  program.enter_step();
  for (int i = 0; i < 100; ++i) program.compute(5), program.lose(80), program.launch(2);
  CHECK(is_near(program.span(), 100 * 46.25));
}

// One kernel is launched from three places, so all steps end with the same calls.
TEST_CASE("Nor does it matter where in the program's loop the warm-up ends, or that a callback in it was slow") {
  for (const bool has_slow_callback : {false, true}) {
    TracedProgram program;
    const std::array<std::uint64_t, 3> own{10, 10, 400};
    for (int i = 0; i < 301; ++i) {
      program.compute(own[i % 3]);
      program.lose(has_slow_callback && i == 298 ? 50 : 0);
      program.launch(2);
    }
    program.enter_step();
    for (int i = 0; i < 90; ++i) program.compute(own[i % 3] + 5), program.lose(30), program.launch(2);
    CHECK(is_near(program.span(), 30 * (420 + 3 * 1.25)));
  }
}

TEST_CASE("Without a warm-up, the counted overhead is taken out, and a sixth of it is in doubt") {
  TracedProgram program;
  program.enter_step();
  for (int i = 0; i < 200; ++i) program.compute(15), program.lose(30), program.launch(2);
  CHECK(is_near(program.span(), 200 * 16.25));
  CHECK(is_near(program.uncertain(), 200 * 5));
}

TEST_CASE("So it is if the operators of the warm-up were observed too") {
  TracedProgram program;
  for (int i = 0; i < 600; ++i) {
    if (i == 400) program.enter_step();
    program.compute(15), program.lose(30), program.launch(2);
  }
  CHECK(is_near(program.span(), 200 * 16.25));
  CHECK(is_near(program.uncertain(), 200 * 5));
}

// As in an optimiser that updates each parameter's step count on the CPU.
TEST_CASE("The overhead of many operators between two launches is not taken for a measurement") {
  TracedProgram program;
  program.enter_step();
  program.launch(2);
  for (int i = 0; i < 10; ++i) program.compute(600), program.lose_bit_by_bit(1800), program.launch(2);
  CHECK(is_near(program.span(), 10 * 601.25));
}

TEST_CASE("A stall that only the warm-up had does not enter the step") {
  TracedProgram program;
  for (int i = 0; i < 10; ++i) program.compute(50000), program.launch(1000);
  program.enter_step();
  for (int i = 0; i < 10; ++i) program.measure(1000);
  CHECK(is_near(program.span(), 10 * 1000));
}

TEST_CASE("Nor does the loading of a kernel in a warm-up of one step") {
  TracedProgram program;
  program.launch(100), program.launch(100), program.compute(900), program.launch(100, 1);
  program.synchronise();
  program.enter_step();
  program.measure(100), program.measure(100), program.measure(100, 1);
  CHECK(is_near(program.span(), 200));
}

TEST_CASE("A stall that the warm-up did not have is kept") {
  TracedProgram program;
  for (int i = 0; i < 30; ++i) program.compute(15), program.launch(2);
  program.enter_step();
  for (int i = 0; i < 10; ++i) program.compute(i == 5 ? 50000 : 15), program.lose(100), program.launch(2);
  CHECK(is_near(program.span(), 50000));
}

TEST_CASE("A data loader that has got ahead during a measurement is waited for as usual") {
  for (const bool warms_up : {true, false}) {
    for (const std::uint64_t wait : {10000, 0}) {
      TracedProgram program;
      const auto step = [&program](std::uint64_t waited, bool measures = false) {
        program.compute(waited);
        program.upload();
        measures ? program.measure(1000) : program.launch(1000);
        program.lose(measures ? 1000000 : 0);
        program.synchronise();
      };
      // A start-up and a checkpoint are no waits for the loader.
      for (int i = 0; warms_up && i < 6; ++i) step(i == 1 ? 500000 : wait);
      program.enter_step();
      step(wait, true);
      for (int i = 1; i < 10; ++i) step(i <= 4 ? wait / 8 : wait);
      CHECK(is_near(program.span(), static_cast<double>(10 * 1000 + 9 * wait)));
    }
  }
}

TEST_CASE("The overhead of each step has shortened the wait for a loader, but not the thread's own preparing") {
  for (const bool has_workers : {true, false}) {
    TracedProgram program;
    program.enter_step();
    for (int i = 0; i < 20; ++i) {
      program.compute(!has_workers ? 50000 : i == 1 ? 0 : 40000);
      program.upload();
      program.launch(1000);
      program.synchronise();
      program.lose(i == 0 ? 1000000 : 10000);
    }
    CHECK(is_near(program.span(), 20 * 1000 + 19 * 50000));
  }
}

TEST_CASE("A collective does not keep the time for which another rank was measured") {
  for (const bool warms_up : {true, false}) {
    TracedProgram program("ncclDevKernel_AllReduce_Sum_f32_RING_LL");
    const auto step = [&program](std::uint64_t other_rank_lost) {
      program.launch(1000);
      program.synchronise();
      program.launch(500 + other_rank_lost, 1);
      program.synchronise();
    };
    for (int i = 0; warms_up && i < 4; ++i) step(0);
    program.enter_step();
    const int steps = warms_up ? 1 : 5;
    for (int i = 0; i < steps; ++i) step(i == 0 ? 2000000 : 0);
    CHECK(is_near(program.span(), steps * 1500));
  }
}

TEST_CASE("A wait on the host for a process that was being measured is no gap") {
  enum class Peer { seen, seen_without_warm_up, unseen };
  for (const Peer peer : {Peer::seen, Peer::seen_without_warm_up, Peer::unseen}) {
    TracedProgram program;
    const auto step = [&program](std::uint64_t longer) {
      longer > 0 ? program.measure(1000) : program.launch(1000);
      program.synchronise();
      program.compute(5000 + longer);
      program.launch(1000);
      program.synchronise();
    };
    for (int i = 0; peer != Peer::seen_without_warm_up && i < 6; ++i) step(0);
    program.enter_step();
    const std::uint64_t longer = peer == Peer::unseen ? 10000 : 300000;
    program.peers.has_unseen = peer == Peer::unseen;
    if (peer != Peer::unseen) program.hold_peer_up(0, 11000 + longer);
    step(longer);
    CHECK(is_near(program.span(), 1000 + 5000 + 1000));
  }
}

TEST_CASE("Without a warm-up, the later steps show how long the wait for an unseen rank usually is") {
  for (const std::uint64_t first_wait : {400000, 10}) {
    TracedProgram program;
    program.peers.has_unseen = true;
    program.enter_step();
    for (int i = 0; i < 6; ++i) {
      program.launch(1000);
      program.lose(i == 0 ? 500000 : 0);
      i == 0 ? program.measure(1000) : program.launch(1000);
      if (first_wait > 10) program.compute(3000);  // no meeting of the ranks
      program.launch(4000, 1);
      program.synchronise();
      program.compute(i == 0 ? first_wait : 20000);
    }
    program.launch(1000);
    CHECK(is_near(program.span(), 6 * (first_wait > 10 ? 27000 : 24000) + 1000));
  }
}

TEST_CASE("A single pause after a measurement is assumed to be a wait for an unseen rank, and the trace says so") {
  for (const bool has_unseen : {true, false}) {
    TracedProgram program;
    program.peers.has_unseen = has_unseen;
    program.enter_step();
    program.measure(1000);  // for 11 ms
    program.synchronise();
    program.compute(50000);
    program.launch(1000);
    CHECK(is_near(program.span(), has_unseen ? 41000 : 52000));
    CHECK(is_near(program.assumed_waits(), has_unseen ? 11000 : 0));
  }
}

TEST_CASE("A stall stays a gap if the other process's measurement was over before, or outlasts it") {
  for (const bool warms_up : {true, false}) {
    for (const std::uint64_t peer_is_held : {9000, 900000}) {
      TracedProgram program;
      for (int i = 0; warms_up && i < 8; ++i) program.launch(1000), program.synchronise();
      program.enter_step();
      program.hold_peer_up(0, peer_is_held);
      program.measure(1000);
      program.synchronise();
      program.compute(200000);
      program.launch(1000);
      CHECK(is_near(program.span(), 202000));
    }
  }
}

// Our callbacks are slower after a long pause, so the warm-up's waits have some overhead too.
TEST_CASE("A rank that was measured for longer than the others waits for them as usual") {
  for (const bool always_waits : {true, false}) {
    TracedProgram program;
    const auto step = [&program](std::uint64_t wait, bool measures = false) {
      for (const std::uint64_t pause : {wait, std::uint64_t{10}}) {
        measures ? program.measure(1000) : program.launch(1000);
        program.lose(measures ? 500000 : 0);
        program.synchronise();
        program.compute(pause);
        program.lose(pause > 1000 ? 50 : 0);
      }
    };
    for (int i = 0; i < 8; ++i) step(always_waits || i == 7 ? 20000 : 10);
    program.enter_step();
    program.hold_peer_up(0, 100000);
    step(10, true);
    CHECK(is_near(program.span(), always_waits ? 22000 : 2000));
  }
}
