#include "collect/replay/unreplayed_pass.hpp"

#include "collect/probes/results.hpp"
#include "collect/replay/runner.hpp"

namespace warpgauge {

void UnreplayedPass::begin(Launch& record, const Problem& why) {
  Counters& counters = hardware_.counters;
  const Problem no_replay = without_runner(why, closed_code());
  record.replay_mode = "none";
  counters_ = without_patching(counters.plan().counters);
  shortfall_.reset();
  if (!counters_.empty() && counters.passes_for(counters_) > 1) {
    shortfall_ = no_replay;
    shortfall_->detail = "Only one pass of counters was read, in the program's own launch. " + no_replay.detail;
    // Another chip may fit fewer in a pass.
    counters_ = counters.plan().one_pass;
    while (!counters_.empty() && counters.passes_for(counters_) > 1) counters_.pop_back();
    if (counters_.empty()) throw Skip(no_replay);
  }
  if (counters_.empty()) return;

  counters.reserve();
  reporter_.send(message::CountersReserved{{record.sequence}, hardware_.device.runners()});
  hardware_.sampler.close();
  counters.begin(1, counters_);
  if (counters.history().may_be_stale()) throw Skip(no_replay);
  counters.start_pass();
  if (request_.evict_l2) hardware_.device.evict_l2();
  await_earlier_work(hardware_.device, Seconds(request_.timeout_seconds));
  counters.open_range();
}

void UnreplayedPass::end(Launch& record) {
  if (counters_.empty()) return;
  Counters& counters = hardware_.counters;
  counters.close_range();
  counters.stop_pass();
  counters.decode();
  set_counters(record, counters.evaluate().at(0));
  record.passes = 1;
  if (shortfall_) record.fail(Status::partial, *shortfall_);
}

}  // namespace warpgauge
