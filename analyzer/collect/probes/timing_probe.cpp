// Times each launch with events, and compares what its replays write with what the program's own launch wrote.

#include "collect/probes/probe.hpp"
#include "collect/probes/stopping_rule.hpp"

namespace warpgauge {
namespace {

class TimingProbe final : public Probe {
 public:
  using Probe::Probe;

  [[nodiscard]] ProbeResult gives() const override { return ProbeResult::timings; }

  [[nodiscard]] double cost(const LaunchIndices& launches, Extent /*extent*/) const override {
    if (is_done_ || launches.empty()) return 0;
    const ReplayCost once = replayer_.cost_of(launches);
    const double mean_ns = once.kernels * 1e9 / static_cast<double>(launches.size());
    return static_cast<double>(rule_.likely_repeats(mean_ns)) * once.runs;
  }

  bool run(Extent /*extent*/) override {
    time_each([this](std::size_t i) {
      do {
        time_once(i);
      } while (!rule_.is_met(replayer_.record(i).timings));
    });
    return true;
  }

  // One timing of each launch. Whatever time is left is better spent on counters.
  void run_essential_part() override {
    rule_ = StoppingRule(1);
    time_each([this](std::size_t i) {
      if (!replayer_.budget.allows(replayer_.launches[i].kernel_time))
        throw Skip(replayer_.budget.problem("It could not be replayed"));
      time_once(i);
    });
  }

  [[nodiscard]] std::string missing_at(Extent /*extent*/) const override { return "further timings"; }

 private:
  void time_each(const std::function<void(std::size_t)>& time) {
    replayer_.for_each_live(Status::skipped, "The replay failed", time);
    is_done_ = true;
  }

  void time_once(std::size_t i) {
    SavedLaunch& launch = replayer_.launches[i];
    replayer_.show_progress({i}, "timing", schedule_.seconds_left(replayer_.live()));
    const auto start = std::chrono::steady_clock::now();
    replayer_.restore(i, Replayer::Cache::disturbed);
    const double duration = replayer_.run_timed(i);
    launch.run_time = Seconds(std::chrono::steady_clock::now() - start).count();
    launch.kernel_time = duration / 1e9;
    replayer_.record(i).timings.push_back(duration);
    if (!replayer_.rewinder.reproduced(i)) {
      replayer_.note(
          i, NoteCode::result_differs,
          "Replays did not write exactly what the program's own launch wrote (as with atomics or clocks), so the "
          "passes may have done different work. The program kept its own result.");
    }
  }

  StoppingRule rule_{replayer_.request.timed_repeats};
  bool is_done_ = false;
};

}  // namespace

std::unique_ptr<Probe> make_timing_probe(Replayer& replayer, const Schedule& schedule) {
  return std::make_unique<TimingProbe>(replayer, schedule);
}

}  // namespace warpgauge
