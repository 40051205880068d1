// Counts how often each instruction runs, and what it accesses, in one run of a patched copy of the kernel.

#include "base/debug_log.hpp"
#include "base/scope_exit.hpp"
#include "collect/probes/probe.hpp"
#include "collect/probes/results.hpp"

namespace warpgauge {
namespace {

class InstructionProbe final : public Probe {
 public:
  using Probe::Probe;

  [[nodiscard]] ProbeResult gives() const override { return ProbeResult::instruction_counts; }

  // CUPTI's SASS metrics crash the program if another client holds the counters, and from their second use on return
  // records only for kernels that have been through a counter pass. Passes that succeeded rule out both.
  [[nodiscard]] std::optional<ProbeResult> needs() const override { return ProbeResult::counters; }

  [[nodiscard]] double cost(const LaunchIndices& launches, Extent /*extent*/) const override {
    return has_begun_ ? 0 : seconds_for(launches);
  }

  bool run(Extent /*extent*/) override {
    has_begun_ = true;
    debug_log("counting instructions");
    const ScopeExit close([this] { counter_.close(); });
    double left = seconds_for(replayer_.live());
    const auto count_one = [&](std::size_t i) {
      if (replayer_.record(i).is_closed()) return;
      if (replayer_.budget.is_far_exceeded()) throw Skip(replayer_.budget.problem("Its instructions were not counted"));
      replayer_.show_progress({i}, "counting instructions", left);
      left -= seconds_for({i});
      count(i);
    };
    replayer_.while_patching(
        replayer_.live(), [&] { replayer_.for_each_live(Status::partial, "Counting instructions failed", count_one); });
    return true;
  }

  // It cannot do a part of its work, so its one extent is all of it.
  Extent offer_extents() override { return 1; }

  [[nodiscard]] std::string missing_at(Extent extent) const override {
    return extent == no_extent ? "instruction counts" : "";
  }

 private:
  [[nodiscard]] double seconds_for(const LaunchIndices& launches) const {
    constexpr double patching = 0.01;
    constexpr double likely_slowdown = 50;
    const ReplayCost once = replayer_.cost_of(launches);
    return patching * static_cast<double>(launches.size()) + likely_slowdown * once.kernels + once.runs;
  }

  void count(std::size_t i) {
    const Kernel& kernel = *replayer_.launches[i].kernel;
    replayer_.rewinder.rewind(i);
    counter_.begin(kernel);
    kernel.launch();
    replayer_.await_instrumented();
    InstructionTable table = counter_.end();
    if (total_of(table) == 0) throw Skip(no_instruction_counts());
    replayer_.record(i).counts = std::make_shared<InstructionTable>(std::move(table));
  }

  InstructionProfiler& counter_ = replayer_.hardware.instruction_counter;
  bool has_begun_ = false;
};

}  // namespace

std::unique_ptr<Probe> make_instruction_probe(Replayer& replayer, const Schedule& schedule) {
  return std::make_unique<InstructionProbe>(replayer, schedule);
}

}  // namespace warpgauge
