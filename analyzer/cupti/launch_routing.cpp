#include <array>

#include "cupti/instruction_probes.hpp"
#include "cupti/launch_collector.hpp"

namespace warpgauge {

thread_local bool in_collector = false;

namespace {

// Calls that give the GPU work, and so must wait for a measurement, but need no other attention.
bool gives_work(std::string_view name) {
  constexpr auto prefixes = std::to_array<std::string_view>(
      {"cuMemcpy", "cuMemset", "cuMemPrefetch", "cuMemDiscard", "cuLaunch", "cuStreamWrite", "cuStreamWaitValue",
       "cuStreamBatchMemOp", "cuStreamAddCallback", "cuGraphUpload", "cuCtxCreate"});
  return std::any_of(prefixes.begin(), prefixes.end(),
                     [name](std::string_view prefix) { return name.starts_with(prefix); });
}

template <class P>
LaunchArguments plain_launch(const Call& call, void** extra, bool cooperative) {
  const P& p = call.as<P>();
  return {p.f,
          {p.gridDimX, p.gridDimY, p.gridDimZ, p.blockDimX, p.blockDimY, p.blockDimZ, p.sharedMemBytes,
           call.stream(p.hStream), nullptr, 0},
          p.kernelParams,
          extra,
          cooperative};
}

// Each thread has a per-thread stream of its own under the one handle.
bool same_stream(const std::pair<CUstream, std::thread::id>& capture, CUstream stream) {
  return capture.first == stream && (stream != CU_STREAM_PER_THREAD || capture.second == std::this_thread::get_id());
}

}  // namespace

void LaunchCollector::add_own_hooks() {
  for (const char* name : {"cuStreamBeginCapture", "cuStreamBeginCapture_v2", "cuStreamBeginCaptureToGraph"}) {
    hooks_[name].settles = all_but_contexts;
    hooks_[name].succeeded = [this](const Call& call) {
      const std::lock_guard lock(mutex_);
      captures_.emplace(call.stream(call.as<cuStreamBeginCapture_v2_params>().hStream), std::this_thread::get_id());
    };
  }
  hooks_["cuStreamEndCapture"].returned = [this](const Call& call, CUresult result) {
    CUstream stream = call.stream(call.as<cuStreamEndCapture_params>().hStream);
    if (result != CUDA_SUCCESS && is_capturing(stream)) return;
    const std::lock_guard lock(mutex_);
    std::erase_if(captures_, [stream](const auto& capture) { return same_stream(capture, stream); });
  };
  for (const char* name : {"cuCtxDestroy", "cuCtxDestroy_v2", "cuDevicePrimaryCtxRelease",
                           "cuDevicePrimaryCtxRelease_v2", "cuDevicePrimaryCtxReset", "cuDevicePrimaryCtxReset_v2"}) {
    hooks_[name].settles = all_but_contexts | held_contexts;
  }
  // Creating the context hides most of the building of the counter configuration. With none to build, it is better
  // spent hiding the loading of CUPTI's libraries, which preparing would wait for.
  hooks_["cuDevicePrimaryCtxRetain"].entering = [this](const Call& call) {
    const int device = call.as<cuDevicePrimaryCtxRetain_params>().dev;
    const auto& devices = request_.selection.devices;
    if (request_.task == Task::listing || (!devices.empty() && !contains(devices, device))) return;
    if (!request_.sample && sessions_.expects_cached_config()) return;
    // The handler must run before those of the libraries that the preparation has just loaded and still uses.
    quietly([&] {
      if (sessions_.prepare(device)) finish_at_exit_();
    });
  };
  for (const char* name : {"cuModuleUnload", "cuLibraryUnload"}) {
    hooks_[name].returned = [this](const Call&, CUresult) {
      const std::lock_guard lock(mutex_);
      functions_.clear();
      function_attributes_.clear();
    };
  }

  // Libraries set the same attribute again before every launch; only a change matters to a deferred one.
  const auto attribute_settles = [this](const void* function, int attribute, int value) -> unsigned {
    const std::lock_guard lock(mutex_);
    const auto [entry, fresh] = function_attributes_.try_emplace({function, attribute}, value);
    return fresh || std::exchange(entry->second, value) != value ? held_launches : 0U;
  };
  hooks_["cuFuncSetAttribute"].also_settles = [attribute_settles](const Call& call) {
    const auto& p = call.as<cuFuncSetAttribute_params>();
    return attribute_settles(p.hfunc, p.attrib, p.value);
  };
  hooks_["cuKernelSetAttribute"].also_settles = [attribute_settles](const Call& call) {
    const auto& p = call.as<cuKernelSetAttribute_params>();
    return attribute_settles(p.kernel, p.attrib, p.val);
  };

  const auto on_selector = [this](const char* name, void (*action)(Selector&)) {
    hooks_[name].entering = [this, action](const Call&) {
      const std::lock_guard lock(mutex_);
      action(selector_);
    };
  };
  on_selector("cuProfilerStart", [](Selector& selector) { selector.set_profiling(true); });
  on_selector("cuProfilerStop", [](Selector& selector) { selector.set_profiling(false); });
  for (const char* name : {"cuEventElapsedTime", "cuEventElapsedTime_v2"}) {
    if (request_.task == Task::listing || request_.selection.only_final)
      on_selector(name, [](Selector& selector) { selector.timer_was_read(); });
  }
}

// Calls are found by name, so that one table serves every release of CUPTI.
void LaunchCollector::subscribe() {
  CUPTI_CALL(cuptiSubscribe, &subscriber_, dispatch, this);
  const std::map<std::string, Role> roles{{"cuCtxSetCurrent", Role::shows_thread},
                                          {"cuCtxPushCurrent_v2", Role::shows_thread},
                                          {"cuLaunchKernel", Role::launch},
                                          {"cuLaunchKernelEx", Role::launch_ex},
                                          {"cuLaunchCooperativeKernel", Role::launch_cooperative},
                                          {"cuGraphLaunch", Role::launch_graph}};
  constexpr CUpti_CallbackId room_for_newer_calls = 256;
  routes_.resize(CUPTI_DRIVER_TRACE_CBID_SIZE + room_for_newer_calls);
  for (CUpti_CallbackId id = 1; id < routes_.size(); ++id) {
    const char* full_name = nullptr;
    if (CUPTI_TRY(cuptiGetCallbackName, CUPTI_CB_DOMAIN_DRIVER_API, id, &full_name) != CUPTI_SUCCESS ||
        full_name == nullptr)
      continue;
    const std::string name = replace_all(replace_all(full_name, "_ptsz", ""), "_ptds", "");
    Route& route = routes_[id];
    route.per_thread_stream = name != full_name;
    if (const auto role = roles.find(name); role != roles.end()) route.role = role->second;
    if (const auto hook = hooks_.find(name); hook != hooks_.end()) route.hook = &hook->second;
    if (route.role != Role::hooked || route.hook != nullptr || gives_work(name)) {
      CUPTI_CALL(cuptiEnableCallback, 1, subscriber_, CUPTI_CB_DOMAIN_DRIVER_API, id);
    }
  }
  for (const auto id : {CUPTI_CBID_RESOURCE_CONTEXT_CREATED, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING,
                        CUPTI_CBID_RESOURCE_MODULE_LOADED, CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING}) {
    CUPTI_CALL(cuptiEnableCallback, 1, subscriber_, CUPTI_CB_DOMAIN_RESOURCE, id);
  }
}

void LaunchCollector::dispatch(void* self, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
  thread_local Underway underway = Underway::nothing;
  thread_local bool thread_was_seen = false;
  auto& collector = *static_cast<LaunchCollector*>(self);
  if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
    // Our own calls load the program's modules too, so these are never ignored.
    quietly([&] { collector.on_resource(id, *static_cast<const CUpti_ResourceData*>(data)); });
    return;
  }
  if (domain != CUPTI_CB_DOMAIN_DRIVER_API) return;
  collector.guarded([&] {
    const auto& call = *static_cast<const CUpti_CallbackData*>(data);
    // The call's own slot pairs its entry with its exit, also if the driver calls itself in between.
    if (call.callbackSite == CUPTI_API_ENTER) {
      *call.correlationData = 0;
      if (!std::exchange(thread_was_seen, true)) ++collector.threads_seen_;
      if (underway != Underway::nothing || collector.done_ || collector.routes_[id].role == Role::shows_thread) return;
      underway = collector.on_entry(collector.routes_[id], call);
      *call.correlationData = 1;
    } else if (*call.correlationData != 0) {
      collector.on_exit(std::exchange(underway, Underway::nothing), collector.routes_[id], call);
    }
  });
}

void LaunchCollector::on_resource(CUpti_CallbackId id, const CUpti_ResourceData& data) {
  const auto* module = static_cast<const CUpti_ModuleResourceData*>(data.resourceDescriptor);
  if (id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED) {
    process_.contexts.add(data.context);
    if (request_.sample && request_.task != Task::listing && !RangeCounters::ever_started()) {
      enable_sampling(data.context);
      finish_at_exit_();  // before the handlers that CUPTI has just added
    }
  }
  if (id == CUPTI_CBID_RESOURCE_MODULE_LOADED && request_.task != Task::listing) {
    process_.modules.loaded(data.context, module->moduleId, {module->pCubin, module->cubinSize});
  }
  if (id == CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING) process_.modules.unloaded(data.context, module->moduleId);
  if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) {
    disable_sampling(data.context);
    end_sass_counting_in(data.context);
    process_.contexts.remove(data.context);
    process_.modules.forget_functions(data.context);
    process_.memory.remove_context(data.context);
    const std::lock_guard lock(mutex_);
    std::erase_if(functions_, [&data](const auto& entry) { return entry.second.context == data.context; });
    function_attributes_.clear();
  }
}

// Another thread may defer a launch while this one waits at the gate, so the test comes after the wait.
void LaunchCollector::pass_gate(unsigned settles) {
  for (int attempt = 0;; ++attempt) {
    gate_.enter();
    if (done_ || (sessions_.held() & (attempt == 0 ? settles : settles & held_launches)) == 0) return;
    gate_.leave();
    settle(settles);
  }
}

LaunchCollector::Underway LaunchCollector::on_entry(const Route& route, const CUpti_CallbackData& data) {
  const Call call{data.functionParams, data.context, route.per_thread_stream};
  std::optional<LaunchArguments> launch;
  if (route.role == Role::launch)
    launch = plain_launch<cuLaunchKernel_params>(call, call.as<cuLaunchKernel_params>().extra, false);
  if (route.role == Role::launch_cooperative)
    launch = plain_launch<cuLaunchCooperativeKernel_params>(call, nullptr, true);
  if (route.role == Role::launch_ex && call.as<cuLaunchKernelEx_params>().config != nullptr) {
    const auto& p = call.as<cuLaunchKernelEx_params>();
    launch = {p.f, *p.config, p.kernelParams, p.extra, false};
    launch->config.hStream = call.stream(p.config->hStream);
  }
  if (launch && begin_launch(*launch, data.context, data.symbolName)) return Underway::launch;
  if (route.role == Role::launch_graph) {
    const auto& p = call.as<cuGraphLaunch_params>();
    if (begin_graph(p.hGraph, data.context, call.stream(p.hStream))) return Underway::graph;
    pass_gate(track_graph_memory(p.hGraph, false) ? held_launches : 0U);
    return Underway::passing;
  }

  const Hook* hook = route.hook;
  unsigned settles = hook != nullptr ? hook->settles : 0;
  if (hook != nullptr && hook->also_settles && (sessions_.held() & all_but_contexts) != 0)
    settles |= hook->also_settles(call);
  pass_gate(settles);
  if (hook != nullptr && hook->entering) hook->entering(call);
  return Underway::passing;
}

void LaunchCollector::on_exit(Underway underway, const Route& route, const CUpti_CallbackData& data) {
  const Call call{data.functionParams, data.context, route.per_thread_stream};
  const CUresult result = *static_cast<const CUresult*>(data.functionReturnValue);
  if (underway != Underway::passing) {
    end_measurement(underway, result);
    gate_.enter();
  }
  if (route.role == Role::launch_graph && result == CUDA_SUCCESS)
    track_graph_memory(call.as<cuGraphLaunch_params>().hGraph, true);
  if (route.hook != nullptr && route.hook->succeeded && result == CUDA_SUCCESS) route.hook->succeeded(call);
  if (route.hook != nullptr && route.hook->returned) route.hook->returned(call, result);
  gate_.leave();
}

}  // namespace warpgauge
