// Uses the collector from inside the program, as a language binding would: one Tracker, and several sessions.
// It prints a line for each launch that a session reports: session, kernel, counter, counted instructions and problem.

#include "collect/cupti/collector/collector.hpp"
#include "collect/probes/results.hpp"
#include "gpu.hpp"

namespace {

using namespace warpgauge;

constexpr const char* counter = "smsp__inst_executed.sum";

class Printer final : public Reporter {
 public:
  explicit Printer(int session) : session_(session) {}

  void send(const Message& sent) override {
    if (const auto* cubin = std::get_if<message::Cubin>(&sent); cubin != nullptr && !cubin->bytes.empty())
      std::printf("%d cubin\n", session_);
    if (const auto* trouble = std::get_if<message::Trouble>(&sent)) std::puts(trouble->problem.text().c_str());
    const auto* done = std::get_if<message::LaunchDone>(&sent);
    if (done == nullptr) return;
    const Launch& launch = done->launch;
    std::puts(concat(session_, ' ', launch.mangled, ' ', launch.counters.find(counter).value_or(-1), ' ',
                     launch.counts ? total_of(*launch.counts) : 0, ' ', launch.problem())
                  .c_str());
  }
  Message ask(const Message& /*question*/) override { return CounterPlan{{counter}}; }

 private:
  int session_;
};

}  // namespace

int main() {
  static NvtxRanges& ranges = *new NvtxRanges;
  static Collector& collector = *make_launch_collector(ranges, {.finish_at_exit = [] {}}).release();
  const Gpu gpu;
  const CUdeviceptr cell = make_cell(10);
  const CUdeviceptr calls = make_cell(0);
  for (const auto& [session, kernel] :
       {std::pair{1, "increment"}, std::pair{2, "count_call"}, std::pair{3, "increment"}}) {
    // These two are between sessions.
    launch(gpu.increment, cell);
    launch(gpu.count_call, calls);
    collector.start({.selection = {.include = {kernel}, .all_launches = true},
                     .count_instructions = true,
                     .candidate_counters = {counter},
                     .instruction_counters = {"smsp__sass_inst_executed"}},
                    std::make_shared<Printer>(session));
    for (int i = 0; i < 2; ++i) {
      launch(gpu.increment, cell);
      launch(gpu.count_call, calls);
    }
    collector.stop();
  }
  std::printf("results %llu %llu\n", read_cell(cell), read_cell(calls));
  collector.finish();
}
