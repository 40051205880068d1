#include "collect/probes/pass_loop.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/debug_log.hpp"
#include "base/scope_exit.hpp"
#include "collect/probes/round_schedule.hpp"
#include "collect/snapshot/rewinder.hpp"

namespace warpgauge {
namespace {

constexpr int fewest_timed_repeats = 2;
constexpr double long_kernel_ns = 2e8;
constexpr std::uint64_t enough_samples = 2000;
constexpr std::uint64_t most_sampled_runs = 128;
constexpr double surely_sampled_ns = 20000;
constexpr std::uint32_t most_passes = 1000;

void note(Launch& launch, NoteCode code, const std::string& text) { add_once(launch.notes, {code, text}); }

// A wide spread would widen the tolerance of every comparison. Events themselves vary by about a microsecond.
bool wants_more_repeats(const std::vector<double>& timings) {
  constexpr std::size_t most_repeats = 15;
  constexpr double wide_share = 0.03;
  constexpr double jitter_ns = 1000;
  return timings.size() < most_repeats && middle_range(timings) > wide_share * timings.back() + jitter_ns;
}

class PassLoop {
 public:
  PassLoop(const Hardware& hardware, const Request& request, Reporter& reporter, const TimeBudget& budget,
           std::vector<SavedLaunch>& launches, Rewinder& rewinder)
      : hardware_(hardware),
        request_(request),
        reporter_(reporter),
        budget_(budget),
        launches_(launches),
        rewinder_(rewinder) {}

  // PC sampling goes first: it finds nothing once a counter pass has run in the process.
  void run() {
    debug_log("replaying ", counted(launches_.size(), "launch"));
    if (request_.collect_counters) log_failure([this] { passes_ahead_ = hardware_.counters.passes_for({}); });
    if (!budget_.allows(time_left(live()))) return run_pressed();
    for_each_live(Status::skipped, "The replay failed", [this](std::size_t i) { time(i); });
    timings_ahead_ = 0;
    if (request_.sample && hardware_.sampler.available()) {
      const ScopeExit close([this] { hardware_.sampler.close(); });
      for_each_live(Status::partial, "PC sampling failed", [this](std::size_t i) {
        if (!record(i).is_closed()) sample(i);
      });
    }
    std::vector<std::size_t> round = live();
    if (!request_.collect_counters || round.empty()) return;
    std::vector<double> durations;
    durations.reserve(round.size());
    for (const std::size_t i : round) durations.push_back(record(i).timings.back());
    const Strings first_round =
        request_.in_rounds && rounds_pay(durations) ? hardware_.counters.plan().first_round : Strings();
    if (!count(round, first_round)) return;
    count_instructions();
    while (!first_round.empty() && !round.empty()) round = run_next_round(round);
  }

 private:
  Launch& record(std::size_t i) { return launches_[i].kernel->record; }
  [[nodiscard]] Seconds bound() const { return Seconds(request_.timeout_seconds); }

  // Times each launch once, and spends the rest of the budget on what tells most.
  void run_pressed() {
    timings_ahead_ = 1;
    passes_ahead_ = 0;
    counts_instructions_ = false;
    for_each_live(Status::skipped, "The replay failed", [this](std::size_t i) {
      if (!budget_.allows(launches_[i].kernel_time)) throw Skip(budget_.problem("It could not be replayed"));
      time_once(i);
    });
    timings_ahead_ = 0;
    std::vector<Strings> choices = hardware_.counters.plan().subsets;
    choices.emplace_back();
    std::vector<std::uint32_t> passes;
    for (const Strings& names : choices) {
      if (passes.empty() || budget_.allows(cost_of(live()).of_passes(passes.back())))
        passes.push_back(hardware_.counters.passes_for(names));
    }
    const Frugality chosen = make_do(budget_, cost_of(live()), passes, request_.count_instructions);
    instruments_ = counts_instructions_ = chosen.count_instructions;

    Strings missing{"further timings"};
    if (chosen.counters != choices.size() - 1) missing.emplace_back(chosen.counters ? "some counters" : "counters");
    if (request_.count_instructions && !counts_instructions_) missing.emplace_back("instruction counts");
    if (request_.sample) missing.emplace_back("PC samples");
    const Problem problem = budget_.problem(concat("Some of it (", join(missing, ", "), ") did not fit"));
    for (const std::size_t i : live()) record(i).fail(Status::partial, problem);
    if (chosen.counters && !live().empty() && count(live(), choices[*chosen.counters])) count_instructions();
  }

  [[nodiscard]] ReplayCost cost_of(const std::vector<std::size_t>& indices) const {
    ReplayCost cost;
    for (const std::size_t i : indices) cost.add(launches_[i].kernel_time, launches_[i].run_time);
    return cost;
  }

  // Seconds, if these launches are all that is still to be measured.
  [[nodiscard]] double time_left(const std::vector<std::size_t>& indices) const {
    const ReplayCost cost = cost_of(indices);
    const bool long_ones = cost.kernels * 1e9 > long_kernel_ns * static_cast<double>(indices.size());
    const int timings = long_ones ? std::min(timings_ahead_, fewest_timed_repeats) : timings_ahead_;
    return timings * cost.runs + cost.of_passes(passes_ahead_) +
           (counts_instructions_ ? cost.of_instruction_counts() : 0);
  }

  void announce(const std::vector<std::size_t>& indices, const std::string& activity, double seconds_left) {
    const std::string subject =
        indices.size() == 1 ? KernelName(record(indices.front()).mangled).brief : counted(indices.size(), "launch");
    reporter_.send(message::Progress{concat(subject, ": ", activity), seconds_left});
  }

  std::vector<std::size_t> live() {
    std::vector<std::size_t> indices;
    for (std::size_t i = 0; i < launches_.size(); ++i) {
      if (record(i).status != Status::skipped) indices.push_back(i);
    }
    return indices;
  }

  template <class Step>
  void for_each_live(Status on_failure, const char* what, Step step) {
    for (const std::size_t i : live()) {
      try {
        step(i);
      } catch (const DeviceError& error) {
        record(i).fail(on_failure, problem_from(error, what));
      } catch (const Skip& skip) {
        record(i).fail(on_failure, skip.problem);
      }
    }
  }

  // A replay that hangs most likely waits for a flag that the host set once, and that we rewound.
  [[noreturn]] void rescue_hung_replay(std::size_t i) {
    launches_[i].checkpoint->host->put_back();
    if (!hardware_.device.wait_idle(bound())) throw Unrecoverable("a replay of the kernel does not end");
    throw Skip(cannot_replay("A replay did not finish within the --timeout: the kernel waits for the host."));
  }

  // Instrumented kernels run many times slower than the program's launch did.
  void finish_instrumented(std::size_t i) {
    constexpr int slowdown = 100;
    if (!hardware_.device.wait_idle(bound() * slowdown)) rescue_hung_replay(i);
  }

  double run_timed(std::size_t i) {
    hardware_.device.start_timer();
    launches_[i].kernel->launch();
    hardware_.device.stop_timer();
    if (!hardware_.device.wait_idle(bound())) rescue_hung_replay(i);
    return hardware_.device.read_timer();
  }

  // Checking memory sweeps the cache, so without eviction an unmeasured run warms it again.
  void prepare(std::size_t i, bool cache_was_swept) {
    rewinder_.rewind(i);
    if (request_.evict_l2) {
      hardware_.device.evict_l2();
    } else if (cache_was_swept) {
      run_timed(i);
      rewinder_.rewind(i);
    }
  }

  double time_once(std::size_t i) {
    announce({i}, "timing", time_left(live()));
    const auto start = std::chrono::steady_clock::now();
    prepare(i, true);
    const double duration = run_timed(i);
    launches_[i].run_time = Seconds(std::chrono::steady_clock::now() - start).count();
    launches_[i].kernel_time = duration / 1e9;
    record(i).timings.push_back(duration);
    if (!rewinder_.reproduced(i)) {
      note(record(i), NoteCode::result_differs,
           "Replays did not write exactly what the program's own launch wrote (as with atomics or clocks), so the "
           "passes may have done different work. The program kept its own result.");
    }
    if (launches_[i].checkpoint->host->saw_cpu_writes()) {
      note(record(i), NoteCode::cpu_writes,
           "A CPU thread was writing host-visible memory that this kernel also writes; its bytes were left alone.");
    }
    return duration;
  }

  void time(std::size_t i) {
    for (int repeat = 1; repeat <= request_.timed_repeats || wants_more_repeats(record(i).timings); ++repeat) {
      if (time_once(i) > long_kernel_ns && repeat >= fewest_timed_repeats) break;
    }
  }

  void sample(std::size_t i) {
    announce({i}, "sampling", time_left(live()));
    for (std::uint64_t runs = 1;;) {
      prepare(i, true);
      hardware_.sampler.begin(*launches_[i].kernel);
      for (std::uint64_t run = 0; run < runs; ++run) {
        if (run > 0) prepare(i, false);
        launches_[i].kernel->launch();
        finish_instrumented(i);
      }
      InstructionTable table = hardware_.sampler.end();
      table.runs = runs;
      const std::uint64_t total = total_of(table);
      // A kernel that is long enough to be sampled, and was not, will not be by trying harder.
      const bool hopeless = total == 0 && record(i).timings.back() > surely_sampled_ns;
      if (total >= enough_samples || runs == most_sampled_runs || hopeless) {
        if (total == 0) throw Skip({ProblemCode::no_samples, "PC sampling returned no samples.", ""});
        record(i).samples = std::make_shared<InstructionTable>(std::move(table));
        return;
      }
      runs = std::min(most_sampled_runs, runs * (2 * enough_samples / std::max<std::uint64_t>(total, 1)));
    }
  }

  // Returns the launches that have gained counters, and may therefore want more.
  std::vector<std::size_t> run_next_round(const std::vector<std::size_t>& indices) {
    debug_log("asking what ", counted(indices.size(), "launch"), " lack");
    message::RoundDone done;
    for (const std::size_t i : indices) {
      reporter_.send(message::LaunchBegun{record(i)});
      done.sequences.push_back(record(i).sequence);
    }
    const auto wanted = std::get<message::NextRound>(reporter_.ask(done)).counters;
    std::vector<Demand> demands(launches_.size());
    std::vector<std::size_t> undecided;
    std::vector<double> durations;
    for (std::size_t k = 0; k < indices.size(); ++k) {
      const Demand& demand = demands[indices[k]] = {wanted.at(k), record(indices[k]).timings.back()};
      if (demand.counters.empty()) continue;
      undecided.push_back(indices[k]);
      durations.push_back(demand.kernel_ns);
    }
    // For a few, all counters cost less than a configuration of their own and the risk of a further round.
    if (!undecided.empty() && !rounds_pay(durations)) {
      count(undecided, {});
      return {};
    }
    std::vector<std::size_t> gained;
    for (const Batch& batch : schedule_round(demands)) {
      if (count(batch.launches, batch.counters)) append(gained, batch.launches);
    }
    return gained;
  }

  // False if it failed for all; the launches say why. Kernels of closed libraries get passes of their own, without the
  // counters for which CUPTI would patch them.
  bool count(const std::vector<std::size_t>& indices, const Strings& names) {
    const Strings& asked = names.empty() ? hardware_.counters.plan().counters : names;
    const Strings unpatched = without_patching(asked);
    std::vector<std::size_t> open;
    std::vector<std::size_t> closed;
    for (const std::size_t i : indices) (unpatched != asked && record(i).is_closed() ? closed : open).push_back(i);
    const bool has_closed = !closed.empty() && !unpatched.empty() && count_together(closed, unpatched);
    return (!open.empty() && count_together(open, names)) || has_closed;
  }

  bool count_together(const std::vector<std::size_t>& indices, const Strings& names) {
    Counters& counters = hardware_.counters;
    const auto fail_all = [&](const Problem& why) {
      counters.abandon();
      for (const std::size_t i : indices) record(i).fail(Status::partial, why);
    };
    try {
      counters.begin(indices.size(), names);
      while (request_.count_instructions && counters.may_be_stale()) {
        discard_passes(indices);
        counters.begin(indices.size(), names);
      }
      debug_log("running ", counted(counters.passes(), "pass"), " of ", counted(indices.size(), "launch"));
      const std::uint32_t passes = run_passes(indices);
      debug_log("evaluating");
      counters.decode();
      const std::vector<Values> values = counters.evaluate();
      for (std::size_t range = 0; range < indices.size(); ++range) {
        set_counters(record(indices[range]), values.at(range));
        record(indices[range]).passes += passes;
      }
      if (!names.empty() && instruments_) pad_passes(indices.front(), names);
      return true;
    } catch (const DeviceError& error) {
      fail_all(problem_from(error, "No counters"));
    } catch (const Skip& skip) {
      fail_all(skip.problem);
    }
    return false;
  }

  // A few passes of one launch spare the next round from throwing away all of its own. If they fail, as when the time
  // budget ends, what has been collected still holds.
  void pad_passes(std::size_t i, const Strings& names) {
    try {
      while (hardware_.counters.has_run_too_few()) {
        hardware_.counters.begin(1, names);
        discard_passes({i});
      }
    } catch (const Unrecoverable&) {
      throw;
    } catch (const std::runtime_error& error) {
      debug_log("the padding passes ended: ", error.what());
      hardware_.counters.abandon();
    }
  }

  // Passes without kernels would be quicker, but CUPTI can then count 0 for the next launch.
  void discard_passes(const std::vector<std::size_t>& indices) {
    run_passes(indices);
    log_failure([this] { hardware_.counters.decode(); });  // stale data need not decode
  }

  std::uint32_t run_passes(const std::vector<std::size_t>& indices) {
    std::uint32_t passes = 0;
    for (bool done = false; !done;) {
      if (++passes > most_passes) throw DeviceError("the passes do not end");
      if (budget_.is_far_exceeded()) throw Skip(budget_.problem("Its counters were not collected"));
      const std::uint32_t all = hardware_.counters.passes();
      passes_ahead_ = all - std::min(all, passes - 1);
      announce(indices, concat("pass ", passes, " of ", all), time_left(indices));
      done = run_pass(indices);
    }
    return passes;
  }

  // Starting a pass leaves CUPTI's buffers dirty in L2, so the eviction comes after it. Restoring may run kernels, and
  // comes before.
  bool run_pass(const std::vector<std::size_t>& indices) {
    request_.evict_l2 ? rewinder_.rewind(indices.front()) : prepare(indices.front(), true);
    hardware_.counters.start_pass();
    if (request_.evict_l2) hardware_.device.evict_l2();
    for (const std::size_t i : indices) {
      if (i != indices.front()) prepare(i, false);
      hardware_.counters.open_range();
      launches_[i].kernel->launch();
      hardware_.counters.close_range();
    }
    const bool done = hardware_.counters.stop_pass();
    finish_instrumented(indices.back());
    if (!rewinder_.audit()) {
      for (const std::size_t i : indices) {
        note(record(i), NoteCode::passes_differ,
             "A replay in the same pass wrote memory that its first runs had not; the passes may disagree.");
      }
    }
    return done;
  }

  void count_instructions() {
    if (!std::exchange(counts_instructions_, false)) return;
    debug_log("counting instructions");
    const ScopeExit close([this] { hardware_.instruction_counter.close(); });
    double left = cost_of(live()).of_instruction_counts();
    for_each_live(Status::partial, "Counting instructions failed", [&](std::size_t i) {
      if (record(i).is_closed()) return;
      if (budget_.is_far_exceeded()) throw Skip(budget_.problem("Its instructions were not counted"));
      announce({i}, "counting instructions", left);
      left -= cost_of({i}).of_instruction_counts();
      count_instructions(i);
    });
  }

  void count_instructions(std::size_t i) {
    rewinder_.rewind(i);
    hardware_.instruction_counter.begin(*launches_[i].kernel);
    launches_[i].kernel->launch();
    finish_instrumented(i);
    InstructionTable table = hardware_.instruction_counter.end();
    if (total_of(table) == 0) throw Skip(no_instruction_counts());
    record(i).counts = std::make_shared<InstructionTable>(std::move(table));
  }

  const Hardware& hardware_;
  const Request& request_;
  Reporter& reporter_;
  const TimeBudget& budget_;
  std::vector<SavedLaunch>& launches_;
  Rewinder& rewinder_;
  // What is still to come.
  int timings_ahead_ = request_.timed_repeats;
  std::uint32_t passes_ahead_ = 0;
  bool counts_instructions_ = request_.count_instructions;
  bool instruments_ = counts_instructions_;  // now or earlier
};

}  // namespace

void set_counters(Launch& launch, const Values& values) {
  for (std::size_t i = 0; i < values.numbers.size(); ++i) {
    const std::string& name = (*values.names)[i];
    if (!std::isnan(values.numbers[i]) || !name.ends_with(".sum")) continue;  // a ratio may lack a divisor
    launch.fail(Status::partial, {ProblemCode::pass_lost,
                                  concat("CUPTI returned no value for ", name,
                                         ": it lost a pass, or this is a MIG instance that shares the unit."),
                                  ""});
    break;
  }
  launch.counters.merge(values);
}

Problem no_instruction_counts() {
  return {ProblemCode::no_instruction_counts, "CUPTI's SASS metrics returned no records.", ""};
}

std::uint64_t total_of(const InstructionTable& table) {
  std::uint64_t total = 0;
  for (const auto& row : table.rows) total = std::accumulate(row.values.begin(), row.values.end(), total);
  return total;
}

void replay_launches(const Hardware& hardware, ChunkStore& store, const Request& request, Reporter& reporter,
                     TimeBudget& budget, std::vector<SavedLaunch>& launches, bool just_closed) {
  const auto skip_all = [&launches](const Problem& why) {
    for (auto& launch : launches) launch.kernel->record.fail(Status::skipped, why);
  };
  std::optional<Rewinder> rewinder;
  const ScopeExit resume([&hardware] { hardware.device.set_replaying(false); });
  try {
    reporter.send(message::Progress{"waiting for the GPU and its counters"});
    if (!just_closed) await_earlier_work(hardware.device, Seconds(request.timeout_seconds));
    hardware.device.set_replaying(true);
    std::vector<Checkpoint*> checkpoints;
    message::CountersReserved turn;
    for (auto& launch : launches) {
      checkpoints.push_back(launch.checkpoint.get());
      turn.sequences.push_back(launch.kernel->record.sequence);
    }
    hardware.counters.reserve();
    reporter.send(turn);
    const auto spending = budget.spend();
    if (!budget.allows(0)) throw Skip(budget.problem("It could not be replayed"));
    reporter.send(message::Progress{"saving the program's results"});
    rewinder.emplace(hardware.device, store, checkpoints, just_closed);
    PassLoop(hardware, request, reporter, budget, launches, *rewinder).run();
  } catch (const Unrecoverable&) {
    throw;
  } catch (const Skip& skip) {
    Problem why = skip.problem;
    if (!just_closed && why.code != ProblemCode::time_budget)
      why.detail = "Lost before its deferred replay (--defer no avoids that). " + why.detail;
    skip_all(why);
  } catch (const std::exception& error) {
    hardware.counters.abandon();
    skip_all(problem_from(error, "The replay failed"));
  }
  const auto spending = budget.spend();
  reporter.send(message::Progress{"putting the program's results back"});
  if (rewinder) rewinder->put_back();
  debug_log("memory is put back");
}

}  // namespace warpgauge
