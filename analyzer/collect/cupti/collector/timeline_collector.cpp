// Traces a program that otherwise runs undisturbed, and samples its devices' counters.

#include <pthread.h>

#include "base/parallel.hpp"
#include "base/scope_exit.hpp"
#include "collect/cupti/api/device_info.hpp"
#include "collect/cupti/collector/collector.hpp"
#include "collect/cupti/tracing/pm_sampler.hpp"
#include "collect/cupti/tracing/traced_calls.hpp"
#include "collect/cupti/tracing/tracer.hpp"

namespace warpgauge {
namespace {

std::atomic<bool> timeline_forked{false};
thread_local bool in_timeline = false;

class TimelineCollector final : public Collector {
 public:
  TimelineCollector(NvtxRanges& ranges, Lifetime lifetime) : ranges_(ranges), lifetime_(std::move(lifetime)) {
    pthread_atfork(nullptr, nullptr, [] { timeline_forked = true; });
    CUPTI_CALL(cuptiSubscribe, &subscriber_, dispatch, this);
  }

  void start(const Request& request, std::shared_ptr<Reporter> reporter) override {
    request_ = request;
    reporter_ = std::move(reporter);
    tracer_ = std::make_unique<Tracer>(ranges_, *reporter_);
    const Strings names = driver_call_names();
    calls_.resize(names.size());
    for (CUpti_CallbackId id = 0; id < names.size(); ++id) {
      const std::string name = plain_call_name(names[id]);
      const Role role = role_of(name);
      const std::string traced = traced_name_of(name);
      if (traced.empty() && role == Role::other) continue;
      calls_[id] = {traced.empty() ? 0 : tracer_->name(traced), role,
                    has_text(name, "Synchronize") || (name.starts_with("cuMemcpy") && !has_text(name, "Async"))};
      CUPTI_CALL(cuptiEnableCallback, 1, subscriber_, CUPTI_CB_DOMAIN_DRIVER_API, id);
    }
    CUPTI_CALL(cuptiEnableCallback, 1, subscriber_, CUPTI_CB_DOMAIN_RESOURCE,
               CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING);
    lifetime_.has_deferred();  // CUPTI always holds records back
  }

  // The program runs on, so its calls must leave no more records.
  void stop() override {
    is_draining_ = true;
    const ScopeExit resume([this] { is_draining_ = false; });
    finish();
    tracer_->stop();
    CUPTI_CALL(cuptiEnableAllDomains, 0, subscriber_);
    is_stopped_ = true;
  }

  void do_periodic_work() override { captures_ == 0 && tracer_->is_flush_due() ? tracer_->flush() : tracer_->send(); }

  // The program starts no more work meanwhile, so that CUPTI's last buffer can become whole.
  void stop_deferring() override {
    is_draining_ = true;
    if (captures_ == 0) tracer_->flush(last_wait);
    is_draining_ = false;
  }

  void finish() override {
    if (timeline_forked || is_stopped_) return;
    const bool was_inside = std::exchange(in_timeline, true);
    if (captures_ == 0) tracer_->flush(last_wait);
    for (PmSampler* sampler : samplers()) sampler->finish();
    tracer_->finish();
    in_timeline = was_inside;
  }

 private:
  // For kernels that are still running when the program ends.
  static constexpr Seconds last_wait{2};

  enum class Role {
    other,
    launch,
    graph_launch,
    transfer,
    begins_capture,
    ends_capture,
    starts_profiling,
    stops_profiling
  };
  struct TracedCall {
    std::uint32_t name = 0;
    Role role = Role::other;
    bool waits = false;
  };

  static Role role_of(const std::string& call) {
    if (call.starts_with("cuProfiler"))
      return call == "cuProfilerStart" ? Role::starts_profiling : Role::stops_profiling;
    if (call.starts_with("cuStreamBeginCapture")) return Role::begins_capture;
    if (call == "cuStreamEndCapture") return Role::ends_capture;
    if (is_transfer_call(call)) return Role::transfer;
    if (call == "cuGraphLaunch") return Role::graph_launch;
    return call.starts_with("cuLaunch") && !call.starts_with("cuLaunchHostFunc") ? Role::launch : Role::other;
  }

  static void CUPTIAPI dispatch(void* self, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
    if (timeline_forked || std::exchange(in_timeline, true)) return;
    auto& collector = *static_cast<TimelineCollector*>(self);
    log_failure([&] {
      if (domain == CUPTI_CB_DOMAIN_DRIVER_API)
        return collector.on_call(collector.calls_[id], *static_cast<const CUpti_CallbackData*>(data));
      for (PmSampler* sampler : collector.samplers()) sampler->finish();  // they cannot outlive a context
    });
    in_timeline = false;
  }

  void on_call(const TracedCall& call, const CUpti_CallbackData& data) {
    inside_call = data.callbackSite == CUPTI_API_ENTER;
    if (!inside_call) return on_exit(call, data);
    if (call.role == Role::begins_capture) ++captures_;
    if (call.role == Role::begins_capture || call.role == Role::ends_capture) return;
    const bool launches = call.role == Role::launch || call.role == Role::graph_launch;
    // A call may only add a node while any stream is being captured.
    if ((launches || call.role == Role::transfer) && captures_ == 0) {
      while (is_draining_) std::this_thread::sleep_for(std::chrono::milliseconds(1));
      tracer_->expect(data.correlationId,
                      call.role == Role::launch ? Tracer::Certainty::sure : Tracer::Certainty::likely);
    }
    if (request_.selection.has_window()) {
      tracer_->set_profiling(request_.seconds_into_window() >= 0);
    } else if (call.role >= Role::starts_profiling) {
      tracer_->set_profiling(call.role == Role::starts_profiling);
    }
    thread_local CUcontext context = nullptr;
    thread_local PmSampler* waiting = nullptr;
    if (data.context != nullptr && std::exchange(context, data.context) != data.context) waiting = prepare_device();
    // Starting takes half a millisecond. Before the first work, that does not show as a gap in the timeline.
    const Selection& chosen = request_.selection;
    const bool is_due = launches || !chosen.nvtx_include.empty() || chosen.waits_for_start();
    if (waiting != nullptr && is_due && chosen.admits(tracer_->scope()))
      start_sampling(*std::exchange(waiting, nullptr));
    *data.correlationData = host_time();
  }

  void on_exit(const TracedCall& call, const CUpti_CallbackData& data) {
    const bool failed = *static_cast<const CUresult*>(data.functionReturnValue) != CUDA_SUCCESS;
    if (call.role == Role::begins_capture || call.role == Role::ends_capture) {
      if ((call.role == Role::ends_capture || failed) && captures_ > 0) --captures_;
      return;
    }
    tracer_->add_call(call.name, *data.correlationData, data.correlationId, tracer_->scope_number());
    if (failed) tracer_->forget(data.correlationId);
    // A process that must not defer is a forked worker, which ends with _exit right after its last wait.
    if (call.waits && !request_.defer && captures_ == 0) tracer_->flush();
  }

  static void start_sampling(PmSampler& sampler) {
    if (!sampler.start()) return;
    run_in_background([&sampler] {
      in_timeline = true;
      sampler.read_until_finished();
    });
  }

  // At the first call in a context, which is mostly long before the first launch.
  PmSampler* prepare_device() {
    int ordinal = 0;
    CU_CALL(cuCtxGetDevice, &ordinal);
    const std::lock_guard lock(mutex_);
    const auto [entry, fresh] = samplers_.try_emplace(ordinal);
    const auto& devices = request_.selection.devices;
    if (!fresh || request_.candidate_counters.empty() || (!devices.empty() && !contains(devices, ordinal)))
      return entry->second.get();
    const DeviceInfo device = describe_device(ordinal, request_.candidate_counters, MetricHost::Use::sampling);
    const auto plan = std::get<CounterPlan>(reporter_->ask(message::DeviceReady{device}));
    if (!plan.is_taken)
      entry->second = std::make_unique<PmSampler>(device, plan.counters, request_.sampling_interval_ns, *reporter_);
    lifetime_.finish_at_exit();  // before the handlers of the runtime, and those that CUPTI has just added
    return entry->second.get();
  }

  std::vector<PmSampler*> samplers() {
    const std::lock_guard lock(mutex_);
    std::vector<PmSampler*> all;
    for (const auto& [ordinal, sampler] : samplers_) {
      if (sampler) all.push_back(sampler.get());
    }
    return all;
  }

  NvtxRanges& ranges_;
  Lifetime lifetime_;
  CUpti_SubscriberHandle subscriber_ = nullptr;
  Request request_;
  std::shared_ptr<Reporter> reporter_;
  std::unique_ptr<Tracer> tracer_;
  std::vector<TracedCall> calls_;  // by callback id
  std::atomic<int> captures_{0};
  std::atomic<bool> is_draining_{false};
  std::atomic<bool> is_stopped_{false};
  std::mutex mutex_;
  std::map<int, std::unique_ptr<PmSampler>> samplers_;  // null for a device that is not sampled
};

}  // namespace

std::unique_ptr<Collector> make_timeline_collector(NvtxRanges& ranges, Lifetime lifetime) {
  return std::make_unique<TimelineCollector>(ranges, std::move(lifetime));
}

}  // namespace warpgauge
