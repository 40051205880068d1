// The scheduler, with probes that only say what they cost, and the rule that ends timing.

#include "collect/probes/scheduler.hpp"
#include "collect/probes/stopping_rule.hpp"
#include "fakes/fake_profiler.hpp"
#include "unit/catch.hpp"

using namespace warpgauge;

namespace {

struct ProbeScript {
  std::string name;
  ProbeResult gives;
  std::vector<double> costs;  // of each reduced extent; the last is also that of all its work
  std::optional<ProbeResult> needs{};
  bool succeeds = true;
  int later_rounds = 0;
};

class ScriptedProbe final : public Probe {
 public:
  ScriptedProbe(Replayer& replayer, const Schedule& schedule, ProbeScript script, Strings& log)
      : Probe(replayer, schedule), script_(std::move(script)), log_(log) {}

  [[nodiscard]] ProbeResult gives() const override { return script_.gives; }
  [[nodiscard]] std::optional<ProbeResult> needs() const override { return script_.needs; }
  [[nodiscard]] double cost(const LaunchIndices& /*launches*/, Extent extent) const override {
    return script_.costs.at(std::min(extent, script_.costs.size()) - 1);
  }
  bool run(Extent extent) override {
    log_.push_back(extent == full_extent ? script_.name : concat(script_.name, ' ', extent));
    return script_.succeeds;
  }
  bool run_next_round() override {
    if (script_.later_rounds == 0) return false;
    log_.push_back(script_.name + " again");
    return --script_.later_rounds > 0;
  }
  Extent offer_extents() override { return script_.costs.size(); }
  [[nodiscard]] std::string missing_at(Extent extent) const override {
    return extent < script_.costs.size() ? script_.name : "";
  }

 private:
  ProbeScript script_;
  Strings& log_;
};

struct SchedulerRig : fakes::Rig {
  // Returns what ran, in order.
  Strings schedule(double seconds, const std::vector<ProbeScript>& scripts) {
    budget = TimeBudget(seconds);
    std::vector<SavedLaunch> launches(1);
    launches[0].kernel = increment(gpu.add_region({1}));
    Rewinder rewinder(gpu, store, {}, false);
    Replayer replayer(hardware, request, reporter, budget, launches, rewinder);
    Scheduler scheduler(replayer);
    Strings log;
    for (const ProbeScript& script : scripts)
      scheduler.add(std::make_unique<ScriptedProbe>(replayer, scheduler, script, log));
    scheduler.run();
    problem = replayer.record(0).problem();
    return log;
  }

  // In the order of running, which is not that of importance.
  std::vector<ProbeScript> probes{{"samples", ProbeResult::pc_samples, {8}},
                                  {"counters", ProbeResult::counters, {10, 20, 40}},
                                  {"counts", ProbeResult::instruction_counts, {5}, ProbeResult::counters}};
  std::string problem;
};

std::size_t repeats_until_met(const StoppingRule& rule, double first_ns, double step_ns) {
  std::vector<double> timings{first_ns};
  while (!rule.is_met(timings)) timings.push_back(timings.back() + step_ns);
  return timings.size();
}

}  // namespace

TEST_CASE_METHOD(SchedulerRig, "The scheduler runs the probes in their order, and later rounds after all of them") {
  probes[1].later_rounds = 2;
  CHECK(schedule(53, probes) == Strings{"samples", "counters", "counts", "counters again", "counters again"});
  CHECK(problem.empty());
}

TEST_CASE_METHOD(SchedulerRig, "A probe that fails gets no later round, and those that need it do not run") {
  probes[1].succeeds = false;
  probes[1].later_rounds = 2;
  CHECK(schedule(0, probes) == Strings{"samples", "counters"});
}

TEST_CASE_METHOD(SchedulerRig, "A small time budget serves each probe's least before anyone's more") {
  const auto [seconds, ran, missing] = GENERATE(table<double, Strings, std::string>({
      {52, {"samples 1", "counters 2", "counts 1"}, "(counters)"},
      {22, {"counters 1", "counts 1"}, "(counters, samples)"},
      {14, {"counters 1"}, "(counters, counts, samples)"},
      {7, {}, "(counters, counts, samples)"},  // the counts alone would fit
  }));
  CAPTURE(seconds);
  CHECK(schedule(seconds, probes) == ran);
  CHECK(has_text(problem, missing));
}

TEST_CASE("Timing stops after the repeats asked for, later for a wide spread, and sooner for a long kernel") {
  const StoppingRule rule(5);
  CHECK(repeats_until_met(rule, 1e5, 10) == 5);
  CHECK(repeats_until_met(rule, 1e3, 200) == 5);  // events vary by that much
  CHECK(repeats_until_met(rule, 1e5, 1e4) == 15);
  CHECK(repeats_until_met(rule, 3e8, 1e8) == 2);
  CHECK(repeats_until_met(StoppingRule(1), 3e8, 1e8) == 1);
  CHECK((rule.likely_repeats(1e5) == 5 && rule.likely_repeats(3e8) == 2));
}
