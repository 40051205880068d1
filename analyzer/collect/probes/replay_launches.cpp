#include "collect/probes/replay_launches.hpp"

#include "base/debug_log.hpp"
#include "base/scope_exit.hpp"
#include "collect/probes/scheduler.hpp"

namespace warpgauge {
namespace {

void run_requested_probes(Replayer replayer) {
  debug_log("replaying ", counted(replayer.launches.size(), "launch"));
  const Request& request = replayer.request;
  Scheduler scheduler(replayer);
  scheduler.add(make_timing_probe(replayer, scheduler));
  // PC sampling finds nothing once a counter pass has run in the process.
  if (request.sample) scheduler.add(make_sampling_probe(replayer, scheduler));
  if (request.collect_counters) scheduler.add(make_counter_probe(replayer, scheduler));
  if (request.count_instructions) scheduler.add(make_instruction_probe(replayer, scheduler));
  scheduler.run();
}

}  // namespace

bool replay_launches(const Hardware& hardware, ChunkStore& store, const Request& request, Reporter& reporter,
                     TimeBudget& budget, std::vector<SavedLaunch>& launches, bool just_closed) {
  const auto skip_all = [&launches](const Problem& why) {
    for (auto& launch : launches) launch.kernel->record.fail(Status::skipped, why);
  };
  std::optional<Rewinder> rewinder;
  bool has_ended = true;
  const ScopeExit resume([&hardware] { hardware.device.set_replaying(false); });
  try {
    reporter.send(message::Progress{"waiting for the GPU and its counters"});
    if (!just_closed) await_earlier_work(hardware.device, Seconds(request.timeout_seconds));
    hardware.device.set_replaying(true);
    std::vector<Checkpoint*> checkpoints;
    message::CountersReserved reserved{.runners = hardware.device.runners()};
    for (auto& launch : launches) {
      checkpoints.push_back(launch.checkpoint.get());
      reserved.sequences.push_back(launch.kernel->record.sequence);
    }
    hardware.counters.reserve();
    reporter.send(reserved);
    const auto spending = budget.spend();
    if (!budget.allows(0)) throw Skip(budget.problem("It could not be replayed"));
    reporter.send(message::Progress{"saving the program's results"});
    rewinder.emplace(hardware.device, store, checkpoints, just_closed);
    run_requested_probes({hardware, request, reporter, budget, launches, *rewinder});
  } catch (const Unrecoverable&) {
    throw;
  } catch (const LoaderBusy&) {
    hardware.counters.abandon();
    has_ended = false;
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
  return has_ended;
}

}  // namespace warpgauge
