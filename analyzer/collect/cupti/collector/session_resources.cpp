#include "collect/cupti/collector/session_resources.hpp"

#include "base/parallel.hpp"
#include "collect/cupti/counters/instruction_profilers.hpp"
#include "collect/cupti/device/kernel_call.hpp"
#include "collect/replay/lifter.hpp"
#include "collect/replay/single_pass.hpp"

namespace warpgauge {

namespace {

// Patch releases share a version number, and may replace each other in place.
std::string cupti_identity() {
  std::error_code ignored;
  const auto modified = std::filesystem::last_write_time(cupti_path(), ignored).time_since_epoch().count();
  return concat(cupti_version(), ' ', cupti_path(), ' ', modified);
}

// The order that saves a pass takes 20 to 80 ms longer to start its passes, which one launch seldom wins back.
Order order_for(const Request& request) {
  return request.task == Task::kernel_replay && request.selection.count == 1 ? Order::sorted : Order::fewest_passes;
}

}  // namespace

void or_stop_the_program(Reporter& reporter, const std::function<void()>& replay) {
  try {
    replay();
  } catch (const Unrecoverable& error) {
    unmute_kernel_output();
    std::fflush(stdout);
    const std::string detail =
        concat("The program was stopped, because its memory could not be restored after a replay: ", error.what(), '.');
    reporter.send(message::Trouble{{ProblemCode::program_stopped, detail, use_application_replay}, true});
    std::_Exit(3);
  }
}

void ContextResources::release_counters() const {
  sampler->release();
  instruction_counter->release();
  counters->release();
}

SessionResources::SessionResources(const Request& request, Reporter& reporter, ProcessState& process)
    : request_(request),
      reporter_(reporter),
      process_(process),
      cache_key_(concat(cupti_identity(), ' ', join(request.candidate_counters, " "))),
      cache_(ConfigCache::users_folder(), concat(cache_key_, request.in_rounds ? " in rounds" : "",
                                                 order_for(request) == Order::sorted ? " sorted" : "")),
      unpatched_cache_(ConfigCache::users_folder(), cache_key_ + " unpatched") {}

bool SessionResources::prepare(int ordinal) {
  const std::lock_guard lock(mutex_);
  if (prepared_.contains(ordinal)) return false;
  const DeviceInfo info = describe_device(ordinal, request_.candidate_counters, MetricHost::Use::ranges);
  const auto plan = std::get<CounterPlan>(reporter_.ask(message::DeviceReady{info}));
  const NoSignals inherited;
  const auto config =
      std::async(std::launch::async, make_counter_config, info.chip, plan.counters, &cache_, order_for(request_))
          .share();
  const auto keep = [this, config] {
    const CounterConfig& made = config.get();
    if (!made.image.empty()) cache_.store(made.chip, *made.names, made.image);
  };
  prepared_[ordinal] = {info, plan, config, std::async(std::launch::async, keep)};
  return true;
}

void SessionResources::wait_for_preparation() {
  const std::lock_guard lock(mutex_);
  for (const auto& [ordinal, prepared] : prepared_) prepared.cached.wait();
}

bool SessionResources::serves_the_same_plan() {
  const std::lock_guard lock(mutex_);
  return std::all_of(prepared_.begin(), prepared_.end(), [this](const auto& entry) {
    return std::get<CounterPlan>(reporter_.ask(message::DeviceReady{entry.second.info})) == entry.second.plan;
  });
}

ContextResources& SessionResources::activate(CUcontext context) {
  if (active_ != nullptr && active_->device.context() != context) release(held_launches | held_memory | held_counters);
  if (!by_context_.contains(context)) {
    process_.contexts.add(context);
    auto resources = std::make_unique<ContextResources>(context, process_);
    prepare(resources->device.ordinal());
    const std::lock_guard lock(mutex_);
    const auto& [info, plan, config, cached] = prepared_.at(resources->device.ordinal());
    resources->counters =
        std::make_unique<RangeCounters>(resources->device, info.uuid, config, plan, [this](const std::string& text) {
          // Our own runner gives way at once.
          if (process_.runners.contexts() == 0) reporter_.send(message::Notice{text});
        });
    resources->counters->cache_unpatched_config_in(unpatched_cache_);
    resources->sampler = make_pc_sampler(resources->device, process_.modules, info, request_.only_samples());
    resources->instruction_counter = make_sass_counter(resources->device, process_.modules, info, request_);
    const Hardware hardware{resources->device, *resources->counters, *resources->sampler,
                            *resources->instruction_counter};
    resources->runner = std::make_unique<RunnerClient>(
        RunnerClient::Shared{request_, reporter_, budget_, process_.runners, *resources->counters}, info, plan,
        [own = resources.get()] { own->release_counters(); });
    if (!request_.capsule_folder.empty()) {
      resources->measurer = std::make_unique<Lifter>(resources->device, request_, reporter_);
    } else if (request_.task == Task::single_pass) {
      resources->measurer = std::make_unique<SinglePass>(hardware, request_, reporter_);
    } else {
      resources->counters->expect_window(KernelReplay::likely_window(request_));
      resources->measurer =
          std::make_unique<KernelReplay>(hardware, resources->store, request_, reporter_, budget_, *resources->runner);
    }
    by_context_[context] = std::move(resources);
  }
  const std::lock_guard lock(mutex_);
  held_ |= held_memory | held_counters | held_contexts;
  return *(active_ = by_context_[context].get());
}

void SessionResources::update_held() {
  if (active_ == nullptr) return;
  held_ = active_->measurer->has_pending() ? held_ | held_launches : held_ & ~unsigned{held_launches};
}

bool SessionResources::wanted_by_others() const {
  const std::lock_guard lock(mutex_);
  return active_ != nullptr && active_->counters->wanted_by_others();
}

void SessionResources::replay_last_launches() {
  if (active_ != nullptr) active_->counters->expect_window(1);
  release(held_launches);
}

void SessionResources::abandon_launches(const Problem& reason) {
  if (active_ != nullptr) {
    const CurrentContext current(active_->device.context());
    active_->measurer->abandon(reason);
  }
  held_ &= ~unsigned{held_launches};
}

void SessionResources::release(unsigned what) {
  if (active_ != nullptr) {
    const CurrentContext current(active_->device.context());
    if ((what & held_launches) != 0) or_stop_the_program(reporter_, [this] { active_->measurer->flush(); });
    if ((what & held_counters) != 0 && !process_.contexts.stuck()) active_->release_counters();
    if ((what & held_memory) != 0) active_->device.shrink();
  }
  if ((what & held_contexts) != 0) {
    const std::lock_guard lock(mutex_);
    active_ = nullptr;
    for (auto& [context, resources] : std::exchange(by_context_, {})) {
      const CurrentContext current(context);
      resources.reset();
    }
  }
  held_ &= ~what;
}

}  // namespace warpgauge
