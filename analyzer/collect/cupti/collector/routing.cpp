#include "base/scope_exit.hpp"
#include "collect/cupti/collector/tracker.hpp"
#include "collect/cupti/counters/instruction_profilers.hpp"
#include "collect/cupti/tracing/traced_calls.hpp"

namespace warpgauge {

namespace {

// Memory that a graph allocates and does not free is the program's from then on.
void track_memory_of(const GraphShadow& graph, MemoryMap& memory) {
  graph.visit([&memory](const GraphShadow::Node& node) {
    if (node.type == CU_GRAPH_NODE_TYPE_MEM_ALLOC)
      memory.add(node.memory.base, {node.memory.size, MemoryMap::Origin::pool});
    if (node.type == CU_GRAPH_NODE_TYPE_MEM_FREE) memory.remove(node.memory.base);
  });
}

}  // namespace

void Tracker::add_own_hooks() {
  for (const char* name : {"cuStreamBeginCapture", "cuStreamBeginCapture_v2", "cuStreamBeginCaptureToGraph"}) {
    hooks_[name].releases = all_but_contexts;
    hooks_[name].succeeded = [this](const Call& call) {
      process_.captures.begin(call.stream(call.as<cuStreamBeginCapture_v2_params>().hStream));
      if (const auto current = session()) current->trace.watch_python();
    };
  }
  hooks_["cuStreamEndCapture"].returned = [this](const Call& call, CUresult result) {
    CUstream stream = call.stream(call.as<cuStreamEndCapture_params>().hStream);
    if (result == CUDA_SUCCESS || !is_capturing(stream)) process_.captures.end(stream);
  };
  hooks_["cuGraphLaunch"].succeeded = [this](const Call& call) {
    const auto shadow = graphs_.find(call.as<cuGraphLaunch_params>().hGraph);
    if (shadow && shadow->has_memory_nodes) track_memory_of(*shadow, process_.memory);
  };
  hooks_["cuGraphLaunch"].also_releases = [this](const Call& call) {
    const auto shadow = graphs_.find(call.as<cuGraphLaunch_params>().hGraph);
    return shadow && shadow->has_memory_nodes ? held_launches : 0U;
  };
  for (const char* name : {"cuCtxDestroy", "cuCtxDestroy_v2", "cuCtxDetach", "cuDevicePrimaryCtxRelease",
                           "cuDevicePrimaryCtxRelease_v2", "cuDevicePrimaryCtxReset", "cuDevicePrimaryCtxReset_v2"}) {
    hooks_[name].releases = all_but_contexts | held_contexts;
  }
  hooks_["cuGreenCtxCreate"].releases = all_but_contexts;
  hooks_["cuGreenCtxCreate"].entering = [this](const Call&) { process_.has_green_context = true; };
  hooks_["cuFuncSetBlockShape"].succeeded = [this](const Call& call) {
    const auto& p = call.as<cuFuncSetBlockShape_params>();
    const std::lock_guard lock(mutex_);
    block_shapes_[p.hfunc] = {static_cast<unsigned>(p.x), static_cast<unsigned>(p.y), static_cast<unsigned>(p.z)};
  };
  hooks_["cuDevicePrimaryCtxRetain"].entering = [this](const Call& call) {
    const auto current = session();
    // The handler must run before those of the libraries that the preparation has just loaded and still uses.
    log_failure([&] {
      if (current && current->prepare_early(call.as<cuDevicePrimaryCtxRetain_params>().dev)) lifetime_.finish_at_exit();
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
  const auto attribute_releases = [this](const void* function, int attribute, int value) -> unsigned {
    const std::lock_guard lock(mutex_);
    const auto [entry, fresh] = function_attributes_.try_emplace({function, attribute}, value);
    return fresh || std::exchange(entry->second, value) != value ? held_launches : 0U;
  };
  hooks_["cuFuncSetAttribute"].also_releases = [attribute_releases](const Call& call) {
    const auto& p = call.as<cuFuncSetAttribute_params>();
    return attribute_releases(p.hfunc, p.attrib, p.value);
  };
  hooks_["cuKernelSetAttribute"].also_releases = [attribute_releases](const Call& call) {
    const auto& p = call.as<cuKernelSetAttribute_params>();
    return attribute_releases(p.kernel, p.attrib, p.val);
  };

  const auto on_session = [this](const char* name, void (*action)(Session&)) {
    hooks_[name].entering = [this, action](const Call&) {
      if (const auto current = session()) action(*current);
    };
  };
  on_session("cuProfilerStart", [](Session& session) { session.set_profiling(true); });
  on_session("cuProfilerStop", [](Session& session) { session.set_profiling(false); });
  for (const char* name : {"cuEventElapsedTime", "cuEventElapsedTime_v2"}) {
    on_session(name, [](Session& session) { session.with_selector(std::mem_fn(&Selector::timer_was_read)); });
  }
}

void Tracker::subscribe() {
  CUPTI_CALL(cuptiSubscribe, &subscriber_, dispatch, this);
  // If this fails, there will be no Tracker for CUPTI to call.
  const ScopeExit unless_complete([this, exceptions = std::uncaught_exceptions()] {
    if (std::uncaught_exceptions() > exceptions) CUPTI_TRY(cuptiUnsubscribe, subscriber_);
  });
  const std::map<std::string, Role> roles{{"cuCtxSetCurrent", Role::shows_thread},
                                          {"cuCtxPushCurrent_v2", Role::shows_thread},
                                          {"cuLaunchKernel", Role::launch},
                                          {"cuLaunchKernelEx", Role::launch_ex},
                                          {"cuLaunchCooperativeKernel", Role::launch_cooperative},
                                          {"cuLaunch", Role::launch_one_block},
                                          {"cuLaunchGrid", Role::launch_grid},
                                          {"cuLaunchGridAsync", Role::launch_grid_async},
                                          {"cuGraphLaunch", Role::launch_graph}};
  call_names_ = driver_call_names();
  routes_.resize(call_names_.size());
  for (CUpti_CallbackId id = 0; id < routes_.size(); ++id) {
    const std::string& full_name = call_names_[id];
    if (full_name.empty()) continue;
    const std::string name = plain_call_name(full_name);
    Route& route = routes_[id];
    route.name = full_name.c_str();
    route.safety = safety_of_call(name);
    route.per_thread_stream = name != full_name;
    if (const auto role = roles.find(name); role != roles.end()) route.role = role->second;
    if (const auto hook = hooks_.find(name); hook != hooks_.end()) route.hook = &hook->second;
    route.traced_name = traced_name_of(name);
    if (route.role != Role::hooked || route.hook != nullptr || route.safety >= Safety::waits) {
      CUPTI_CALL(cuptiEnableCallback, 1, subscriber_, CUPTI_CB_DOMAIN_DRIVER_API, id);
    } else if (!route.traced_name.empty()) {
      route.role = Role::only_traced;
    }
  }
  for (const auto id : {CUPTI_CBID_RESOURCE_CONTEXT_CREATED, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING,
                        CUPTI_CBID_RESOURCE_MODULE_LOADED, CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING}) {
    CUPTI_CALL(cuptiEnableCallback, 1, subscriber_, CUPTI_CB_DOMAIN_RESOURCE, id);
  }
  if (lifetime_.may_be_late) catch_up();
}

void Tracker::follow_traced_calls(bool on) {
  for (CUpti_CallbackId id = 0; id < routes_.size(); ++id) {
    if (routes_[id].role == Role::only_traced)
      CUPTI_CALL(cuptiEnableCallback, on ? 1 : 0, subscriber_, CUPTI_CB_DOMAIN_DRIVER_API, id);
  }
}

// Only this callback shows a module from before we came, and tells which of several cubins with a kernel's name was
// launched. It comes with every launch, so it is turned on only when needed.
void Tracker::follow_used_modules() {
  if (!follows_used_modules_.exchange(true))
    CUPTI_CALL(cuptiEnableCallback, 1, subscriber_, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_MODULE_PROFILED);
}

void Tracker::catch_up() {
  CUcontext current = nullptr;
  if (CU_TRY(cuCtxGetCurrent, &current) == CUDA_ERROR_NOT_INITIALIZED) return;
  note_cuda_has_started();
  process_.attached_late = true;
  follow_used_modules();
  if (current != nullptr) process_.contexts.add(current);
  process_.awaits_probing = true;
}

void Tracker::dispatch(void* self, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
  thread_local bool thread_was_seen = false;
  const overhead::Scope holds_program_up;
  auto& tracker = *static_cast<Tracker*>(self);
  note_cuda_has_started();
  if (domain == CUPTI_CB_DOMAIN_RESOURCE && !is_forked_child()) {
    // Our own calls load the program's modules too, so these are never ignored.
    log_failure([&] { tracker.on_resource(id, *static_cast<const CUpti_ResourceData*>(data)); });
  }
  if (domain != CUPTI_CB_DOMAIN_DRIVER_API) return;
  const auto& call = *static_cast<const CUpti_CallbackData*>(data);
  const Route& route = tracker.routes_[id];
  // `correlationData` carries the state from a call's entry to its exit, also across nested driver calls.
  const auto enter = [&] {
    if (!std::exchange(thread_was_seen, true)) tracker.note_new_thread();
    if (inside_call || tracker.is_shut_down_ || route.role == Role::shows_thread) return;
    auto active = std::make_unique<ActiveCall>(ActiveCall{tracker.session()});
    if (active->session && !route.traced_name.empty()) {
      active->session->open_window_if_due();
      active->traced_scope = active->session->trace.begin_call(
          call.correlationId, route.role >= Role::launch || is_transfer_call(route.name));
    }
    if (route.role != Role::only_traced) tracker.on_entry(*active, route, call);
    if (active->traced_scope) active->start = overhead::mark();
    *call.correlationData = reinterpret_cast<std::uint64_t>(active.release());
    inside_call = true;
  };
  const auto leave = [&] {
    const std::unique_ptr<ActiveCall> active(reinterpret_cast<ActiveCall*>(*call.correlationData));
    inside_call = false;
    tracker.on_exit(*active, route, call);
  };
  if (call.callbackSite == CUPTI_API_ENTER) {
    *call.correlationData = 0;
    tracker.guarded(std::cref(enter));
  } else if (*call.correlationData != 0) {
    tracker.guarded(std::cref(leave));
  }
}

void Tracker::on_resource(CUpti_CallbackId id, const CUpti_ResourceData& data) {
  const auto* module = static_cast<const CUpti_ModuleResourceData*>(data.resourceDescriptor);
  if (id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED) {
    process_.contexts.add(data.context);
    const auto current = session();
    if (current) current->trace.watch_python();
    if (current && current->request.sample && current->request.task != Task::listing &&
        !current->request.prefers_runner && !RangeCounters::ever_started()) {
      enable_sampling(data.context);
      lifetime_.finish_at_exit();  // before the handlers that CUPTI has just added
    }
  }
  if (id == CUPTI_CBID_RESOURCE_MODULE_LOADED) {
    process_.modules.loaded(data.context, module->moduleId, {module->pCubin, module->cubinSize});
    // The driver may just have loaded its PTX compiler, which a deferred launch needs at exit.
    if (const auto current = session(); current && (current->held() & held_launches) != 0) lifetime_.finish_at_exit();
  }
  if (id == CUPTI_CBID_RESOURCE_MODULE_PROFILED)
    process_.modules.in_use(data.context, module->moduleId, {module->pCubin, module->cubinSize});
  if (id == CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING) process_.modules.unloaded(data.context, module->moduleId);
  if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) {
    disable_sampling(data.context);
    end_sass_counting_in(data.context);
    process_.contexts.remove(data.context);
    process_.modules.forget_functions(data.context);
    process_.memory.remove_context(data.context);
    const std::lock_guard lock(mutex_);
    std::erase_if(functions_, [&data](const auto& entry) { return entry.second.first == data.context; });
    function_attributes_.clear();
  }
}

// Another thread may defer a launch while this one waits at the gate, so the test comes after the wait.
CallGate::SharedLock Tracker::enter_gate(Session* session, unsigned releases) {
  for (int attempt = 0;; ++attempt) {
    if (CallGate::SharedLock shared = gate_.enter();
        session == nullptr || (session->held() & (attempt == 0 ? releases : releases & held_launches)) == 0)
      return shared;
    session->release(releases);
  }
}

void Tracker::on_entry(ActiveCall& active, const Route& route, const CUpti_CallbackData& data) {
  Session* const session = active.session.get();
  const Call call{data.functionParams, data.context, route.per_thread_stream};
  const auto find = [&](CUfunction handle, const char* name) {
    return function(session, data.context, handle, name, Use::in_graph);
  };
  if (auto launch = launch_of(route, call)) begin_launch(active, *launch, data);
  if (route.role == Role::launch_graph && session != nullptr && data.context != nullptr) {
    const auto& p = call.as<cuGraphLaunch_params>();
    if (const auto shadow = graphs_.find(p.hGraph)) {
      active.measurement = session->begin_graph(*shadow, data.context, call.stream(p.hStream), find);
    } else if (process_.attached_late) {
      session->report_unseen("Kernels of a graph from before the first block", attach_earlier);
    }
  }
  if (active.measurement && active.measurement->resources != nullptr) return follow_used_modules();
  if (active.measurement) end_measurement(active, CUDA_SUCCESS);

  const Hook* hook = route.hook;
  unsigned releases = hook != nullptr ? hook->releases : route.safety >= Safety::hides ? all_but_contexts : 0;
  const bool holds_any =
      process_.runners.may_be_running() || (session != nullptr && (session->held() & all_but_contexts) != 0);
  if (hook != nullptr && hook->also_releases && holds_any) releases |= hook->also_releases(call);
  active.shared = enter_gate(session, releases);
  if ((releases & held_runner) != 0 && process_.runners.may_be_running()) process_.runners.stop();
  if (hook != nullptr && hook->entering) hook->entering(call);
}

void Tracker::on_exit(ActiveCall& active, const Route& route, const CUpti_CallbackData& data) {
  const Call call{data.functionParams, data.context, route.per_thread_stream};
  const CUresult result = *static_cast<const CUresult*>(data.functionReturnValue);
  if (active.traced_scope)
    active.session->trace.end_call(route.traced_name, active.start, data.correlationId, *active.traced_scope,
                                   result != CUDA_SUCCESS);
  if (active.measurement) {
    if (end_measurement(active, result)) return detach(*active.session);
    active.shared = gate_.enter();
  }
  if (result == CUDA_SUCCESS && active.captured)
    graphs_.note_captured(active.captured->stream, std::move(active.captured->launch));
  if (result == CUDA_SUCCESS && route.safety == Safety::forbids) process_.forbidding_call = route.name;
  if (result == CUDA_SUCCESS && route.safety == Safety::hides && active.session)
    active.session->report_unseen(concat("Kernels that ", route.name, " starts"));
  if (route.hook != nullptr && route.hook->succeeded && result == CUDA_SUCCESS) route.hook->succeeded(call);
  if (route.hook != nullptr && route.hook->returned) route.hook->returned(call, result);
}

}  // namespace warpgauge
