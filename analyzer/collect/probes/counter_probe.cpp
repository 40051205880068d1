// Reads the hardware counters. That takes several passes, and each pass runs all of the launches. If the request allows
// rounds, the first reads a few counters, and the launcher then says which others each launch needs.

#include <algorithm>
#include <utility>

#include "base/debug_log.hpp"
#include "collect/probes/probe.hpp"
#include "collect/probes/results.hpp"
#include "collect/probes/round_schedule.hpp"

namespace warpgauge {
namespace {

// Here, as in `Counters`, an empty list of names stands for all counters of the plan. PassHistory describes a fault of
// CUPTI's, against which the probe pads a short plan or round with passes, and otherwise discards the passes that may
// be stale.
class CounterProbe final : public Probe {
 public:
  using Probe::Probe;

  [[nodiscard]] ProbeResult gives() const override { return ProbeResult::counters; }

  // If this fails, so will `run`, which reports it.
  void prepare() override {
    log_failure([this] { passes_ahead_ = counters_.passes_for({}); });
  }

  [[nodiscard]] double cost(const LaunchIndices& launches, Extent extent) const override {
    if (extent == full_extent || has_begun_) return seconds_for(launches, passes_ahead_);
    const std::uint32_t passes = passes_by_extent_[extent - 1];
    return seconds_for(launches, pads_passes() ? std::max(passes, PassHistory::safe_pass_count) : passes);
  }

  bool run(Extent extent) override {
    has_begun_ = true;
    const LaunchIndices launches = replayer_.live();
    if (launches.empty()) return false;
    if (extent != full_extent) return count(launches, names_at(extent));
    const bool in_rounds = replayer_.request.in_rounds && rounds_pay(durations_of(launches));
    const Strings first_round = in_rounds ? counters_.plan().first_round : Strings();
    if (!first_round.empty()) may_want_more_ = launches;
    return count(launches, first_round);
  }

  bool run_next_round() override {
    if (may_want_more_.empty()) return false;
    const LaunchIndices launches = std::exchange(may_want_more_, {});
    const std::vector<Demand> demands = ask_what_is_lacking(launches);
    LaunchIndices undecided;
    for (const std::size_t i : launches) {
      if (!demands[i].counters.empty()) undecided.push_back(i);
    }
    // For a few launches, all counters cost less than a configuration of their own and the risk of a further round.
    if (!undecided.empty() && !rounds_pay(durations_of(undecided))) {
      count(undecided, {});
      return false;
    }
    for (const Batch& batch : schedule_round(demands)) {
      if (count(batch.launches, batch.counters)) append(may_want_more_, batch.launches);
    }
    return !may_want_more_.empty();
  }

  // The plan's subsets, and then all counters. Finding the passes of one is slow, so it stops at the first that is too
  // large.
  Extent offer_extents() override {
    for (Extent extent = 1; extent <= extent_of_all(); ++extent) {
      if (extent > 1 && !replayer_.budget.allows(seconds_for(replayer_.live(), passes_by_extent_.back()))) break;
      passes_by_extent_.push_back(counters_.passes_for(names_at(extent)));
    }
    return passes_by_extent_.size();
  }

  [[nodiscard]] std::string missing_at(Extent extent) const override {
    return extent == no_extent ? "counters" : extent < extent_of_all() ? "some counters" : "";
  }

 private:
  [[nodiscard]] Extent extent_of_all() const { return counters_.plan().subsets.size() + 1; }

  [[nodiscard]] Strings names_at(Extent extent) const {
    return extent < extent_of_all() ? counters_.plan().subsets[extent - 1] : Strings();
  }

  [[nodiscard]] bool pads_passes() const { return schedule_.includes(ProbeResult::instruction_counts); }

  [[nodiscard]] double seconds_for(const LaunchIndices& launches, std::uint32_t passes) const {
    const double overhead = (pass_ns + launch_in_pass_ns * static_cast<double>(launches.size())) / 1e9;
    return passes == 0 ? 0 : batch_ns / 1e9 + passes * (overhead + replayer_.cost_of(launches).runs);
  }

  std::vector<double> durations_of(const LaunchIndices& launches) {
    std::vector<double> durations;
    durations.reserve(launches.size());
    for (const std::size_t i : launches) durations.push_back(replayer_.record(i).timings.back());
    return durations;
  }

  // The result has an entry for every launch of the replayer.
  std::vector<Demand> ask_what_is_lacking(const LaunchIndices& launches) {
    debug_log("asking what ", counted(launches.size(), "launch"), " lack");
    message::RoundDone done;
    for (const std::size_t i : launches) {
      replayer_.reporter.send(message::LaunchBegun{replayer_.record(i)});
      done.sequences.push_back(replayer_.record(i).sequence);
    }
    const auto wanted = std::get<message::NextRound>(replayer_.reporter.ask(done)).counters;
    std::vector<Demand> demands(replayer_.launches.size());
    for (std::size_t k = 0; k < launches.size(); ++k)
      demands[launches[k]] = {wanted.at(k), replayer_.record(launches[k]).timings.back()};
    return demands;
  }

  // False if it failed for all; their records say why. Kernels of closed libraries get passes of their own, without the
  // counters for which CUPTI would patch them.
  bool count(const LaunchIndices& launches, const Strings& names) {
    const Strings& asked = names.empty() ? counters_.plan().counters : names;
    const Strings unpatched = without_patching(asked);
    LaunchIndices open;
    LaunchIndices closed;
    for (const std::size_t i : launches)
      (unpatched != asked && replayer_.record(i).is_closed() ? closed : open).push_back(i);
    const bool has_closed = !closed.empty() && !unpatched.empty() && count_together(closed, unpatched);
    return (!open.empty() && count_together(open, names)) || has_closed;
  }

  bool count_together(const LaunchIndices& launches, const Strings& names) {
    const auto fail_all = [&](const Problem& why) {
      counters_.abandon();
      for (const std::size_t i : launches) replayer_.record(i).fail(Status::partial, why);
    };
    try {
      counters_.begin(launches.size(), names);
      while (counters_.history().may_be_stale()) {
        discard_passes(launches);
        counters_.begin(launches.size(), names);
      }
      debug_log("running ", counted(counters_.passes(), "pass"), " of ", counted(launches.size(), "launch"));
      const std::uint32_t passes = run_passes(launches);
      debug_log("evaluating");
      counters_.decode();
      const std::vector<Values> values = counters_.evaluate();
      for (std::size_t range = 0; range < launches.size(); ++range) {
        Launch& record = replayer_.record(launches[range]);
        set_counters(record, values.at(range));
        record.passes += passes;
      }
      if (pads_passes()) pad_passes(launches.front(), names);
      return true;
    } catch (const DeviceError& error) {
      fail_all(problem_from(error, "No counters"));
    } catch (const Skip& skip) {
      fail_all(skip.problem);
    }
    return false;
  }

  // A few extra passes of one launch now are cheaper than discarding whole passes in the next round or batch. If they
  // fail, as when the time budget ends, the counters that were collected are still valid.
  void pad_passes(std::size_t i, const Strings& names) {
    try {
      while (counters_.history().has_run_too_few()) {
        counters_.begin(1, names);
        discard_passes({i});
      }
    } catch (const Unrecoverable&) {
      throw;
    } catch (const std::runtime_error& error) {
      debug_log("the padding passes ended: ", error.what());
      counters_.abandon();
    }
  }

  // Passes without kernels would be quicker, but CUPTI can then count 0 for the next launch.
  void discard_passes(const LaunchIndices& launches) {
    run_passes(launches);
    log_failure([this] { counters_.decode(); });  // stale data may fail to decode
  }

  std::uint32_t run_passes(const LaunchIndices& launches) {
    std::uint32_t passes = 0;
    replayer_.while_patching(launches, [&] { passes = run_each_pass(launches); });
    return passes;
  }

  std::uint32_t run_each_pass(const LaunchIndices& launches) {
    constexpr std::uint32_t most_passes = 1000;
    std::uint32_t passes = 0;
    for (bool done = false; !done;) {
      if (++passes > most_passes) throw DeviceError("the passes do not end");
      if (replayer_.budget.is_far_exceeded()) throw Skip(replayer_.budget.problem("Its counters were not collected"));
      const std::uint32_t all = counters_.passes();
      passes_ahead_ = all - std::min(all, passes - 1);
      replayer_.show_progress(launches, concat("pass ", passes, " of ", all), schedule_.seconds_left(launches));
      done = run_pass(launches);
    }
    return passes;
  }

  // Restoring the first launch's memory may run kernels, which would be measured, so it comes before the pass starts.
  // Starting leaves CUPTI's buffers dirty in L2, so the eviction comes after. True after the last pass.
  bool run_pass(const LaunchIndices& launches) {
    const std::size_t first = launches.front();
    const bool evicts = replayer_.request.evict_l2;
    evicts ? replayer_.rewinder.rewind(first) : replayer_.restore(first, Replayer::Cache::disturbed);
    counters_.start_pass();
    if (evicts) replayer_.hardware.device.evict_l2();
    for (const std::size_t i : launches) {
      if (i != first) replayer_.restore(i, Replayer::Cache::as_left_by_a_replay);
      counters_.open_range();
      replayer_.launches[i].kernel->launch();
      counters_.close_range();
    }
    const bool done = counters_.stop_pass();
    replayer_.await_instrumented();
    if (!replayer_.rewinder.audit()) {
      for (const std::size_t i : launches) {
        replayer_.note(i, NoteCode::passes_differ,
                       "A replay in the same pass wrote memory that its first runs had not; the passes may disagree.");
      }
    }
    return done;
  }

  Counters& counters_ = replayer_.hardware.counters;
  std::uint32_t passes_ahead_ = 0;
  std::vector<std::uint32_t> passes_by_extent_;
  LaunchIndices may_want_more_;  // they gained counters in the last round
  bool has_begun_ = false;
};

}  // namespace

std::unique_ptr<Probe> make_counter_probe(Replayer& replayer, const Schedule& schedule) {
  return std::make_unique<CounterProbe>(replayer, schedule);
}

}  // namespace warpgauge
