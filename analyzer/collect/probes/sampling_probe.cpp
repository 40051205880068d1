// Takes PC samples, running a short kernel again and again until it has enough of them.

#include <algorithm>

#include "base/scope_exit.hpp"
#include "collect/probes/probe.hpp"
#include "collect/probes/results.hpp"

namespace warpgauge {
namespace {

class SamplingProbe final : public Probe {
 public:
  using Probe::Probe;

  [[nodiscard]] ProbeResult gives() const override { return ProbeResult::pc_samples; }

  // The number of runs is known only once the first has been sampled, and only short kernels take many.
  [[nodiscard]] double cost(const LaunchIndices& /*launches*/, Extent /*extent*/) const override { return 0; }

  bool run(Extent /*extent*/) override {
    const ScopeExit close([this] { sampler_.close(); });
    replayer_.for_each_live(Status::partial, "PC sampling failed", [this](std::size_t i) {
      if (replayer_.record(i).is_closed()) return;
      if (!sampler_.available()) {
        throw Skip({ProblemCode::no_samples,
                    "No PC samples: sampling needs a new process, and the launch could not run there.",
                    "Select it alone, with the command's -s and -c 1."});
      }
      sample(i);
    });
    return true;
  }

  [[nodiscard]] std::string missing_at(Extent /*extent*/) const override { return "PC samples"; }

 private:
  static constexpr std::uint64_t enough_samples = 2000;
  static constexpr std::uint64_t most_runs = 128;
  static constexpr double surely_sampled_ns = 20000;

  void sample(std::size_t i) {
    Launch& record = replayer_.record(i);
    replayer_.show_progress({i}, "sampling", schedule_.seconds_left(replayer_.live()));
    for (std::uint64_t runs = 1;;) {
      InstructionTable table = sample_runs(i, runs);
      const std::uint64_t total = total_of(table);
      // If a kernel of this length gave no sample, sampling does not work, and more runs will not help.
      const bool hopeless = total == 0 && record.timings.back() > surely_sampled_ns;
      if (total >= enough_samples || runs == most_runs || hopeless) {
        if (total == 0) throw Skip({ProblemCode::no_samples, "PC sampling returned no samples.", ""});
        record.samples = std::make_shared<InstructionTable>(std::move(table));
        return;
      }
      runs = std::min(most_runs, runs * (2 * enough_samples / std::max<std::uint64_t>(total, 1)));
    }
  }

  InstructionTable sample_runs(std::size_t i, std::uint64_t runs) {
    const Kernel& kernel = *replayer_.launches[i].kernel;
    replayer_.restore(i, Replayer::Cache::disturbed);
    sampler_.begin(kernel);
    for (std::uint64_t run = 0; run < runs; ++run) {
      if (run > 0) replayer_.restore(i, Replayer::Cache::as_left_by_a_replay);
      kernel.launch();
      replayer_.await_instrumented();
    }
    InstructionTable table = sampler_.end();
    table.runs = runs;
    return table;
  }

  InstructionProfiler& sampler_ = replayer_.hardware.sampler;
};

}  // namespace

std::unique_ptr<Probe> make_sampling_probe(Replayer& replayer, const Schedule& schedule) {
  return std::make_unique<SamplingProbe>(replayer, schedule);
}

}  // namespace warpgauge
