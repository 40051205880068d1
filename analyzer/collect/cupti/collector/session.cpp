#include "collect/cupti/collector/session.hpp"

#include "base/scope_exit.hpp"
#include "collect/cupti/device/scalars.hpp"
#include "collect/cupti/tracking/earlier_memory.hpp"
#include "collect/origins/jit_kernels.hpp"

namespace warpgauge {
namespace {

// A program that has stopped making selected launches should not have to exit for its report to be safe.
constexpr std::chrono::seconds longest_deferral{2};

// Replays run on a stream of ours, so the L2 policy of the program's stream must be passed as a launch attribute.
void inherit_cache_policy(KernelCall& call, CUstream stream) {
  CUlaunchAttribute attribute{};
  attribute.id = CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW;
  if (CU_TRY(cuStreamGetAttribute, stream, attribute.id, &attribute.value) == CUDA_SUCCESS &&
      attribute.value.accessPolicyWindow.num_bytes > 0) {
    call.add_attribute(attribute);
  }
}

int current_device() {
  int device = 0;
  CU_CALL(cuCtxGetDevice, &device);
  return device;
}

Problem replay_was_blocked() {
  return {ProblemCode::thread_stuck, "Another thread stayed inside a CUDA call when its deferred replay was due.",
          "Use --defer no."};
}

}  // namespace

const std::string& KnownFunction::settings() const {
  // Triton's names are not mangled.
  return details->settings.get([this] { return name.starts_with("_Z") ? "" : python::triton_settings(); });
}

const std::string& KnownFunction::cupy_source(CUfunction handle) const {
  return details->source.get([handle] { return python::cupy_source(handle); });
}

Session::Session(Request asked, std::shared_ptr<Reporter> to, NvtxRanges& ranges, ProcessState& process, CallGate& gate)
    : request(std::move(asked)),
      reporter(std::move(to)),
      trace(request, ranges, *reporter, process),
      process_(process),
      gate_(gate),
      resources_(request, *reporter, process),
      selector_(request.selection, ranges) {
  if (request.trace || request.picks) selector_.follow_trace(request.picks);
}

void Session::set_profiling(bool on) {
  if (!request.selection.has_window()) set_started(on);
}

void Session::open_window_if_due() {
  if (trace.may_open_window()) set_started(true);
}

void Session::set_started(bool on) {
  with_selector([on](Selector& selector) { selector.set_profiling(on); });
  trace.set_profiling(on);
}

bool Session::name_matches(const std::string& name) {
  const std::lock_guard lock(mutex_);
  const auto [known, fresh] = name_matches_.try_emplace(name);
  if (fresh) {
    known->second = selector_.name_matches(name);
    reporter->send(message::KernelSeen{name});
  }
  return known->second;
}

// Preparing waits for CUPTI's libraries to load. If the configuration is cached there is little to build, and it is
// quicker to let that loading overlap with the context's creation.
bool Session::prepare_early(int device) {
  const auto& devices = request.selection.devices;
  if (request.task == Task::listing || (!devices.empty() && !contains(devices, device))) return false;
  return (request.sample || !resources_.expects_cached_config()) && resources_.prepare(device);
}

// The caller holds the mutex.
std::optional<Launch> Session::select(const Selector::Candidate& candidate, const KnownFunction& function,
                                      CUcontext context, CUstream stream) {
  if (is_closed_) return std::nullopt;
  tally_changed_ = true;
  auto record = selector_.select(candidate);
  if (!record || request.task == Task::listing || record->sequence < request.first_sequence ||
      record->sequence > request.last_sequence)
    return std::nullopt;
  unsigned long long id = 0;
  if (CU_TRY(cuCtxGetId, context, &id) == CUDA_SUCCESS) record->context = id;
  if (CU_TRY(cuStreamGetId, stream, &id) == CUDA_SUCCESS) record->stream = id;
  record->library = function.library;
  record->replay_mode = request.task == Task::single_pass ? "application" : "kernel";
  record->cache_control = request.evict_l2 ? "all" : "none";
  return record;
}

// A triage tells launches apart by their operators' shapes where it knows them, and its second run by their durations.
bool Session::tells_arguments_apart(const Origin* origin) const {
  if (request.trace) return origin != nullptr && origin->operation.empty();
  return request.task != Task::listing && !request.picks;
}

Scalars Session::scalars_of_launch(const LaunchArguments& launch, const KnownFunction& function, const Origin* origin) {
  if (!tells_arguments_apart(origin)) return {};
  KnownFunction::Details& details = *function.details;
  std::call_once(details.parameters_once, [&] {
    if (launch.obstacle) return;
    const CallGate::SharedLock shared = gate_.enter();  // resolving the function may load its module
    log_failure([&] { details.parameters = parameters_of(resolve_function(launch.handle)); });
  });
  return scalars_of(bytes_of(launch, details.parameters), details.parameters, function.compares_structures, process_);
}

// Leaves the gate closed in any case. Throws Skip if nothing can be measured now.
void Session::close_gate(Measurement& measurement) {
  // It loads libraries, which must not be done behind the closed gate. A failure comes again in `activate`.
  log_failure([this] { resources_.prepare(current_device()); });
  for (const auto start = Clock::now();; std::this_thread::sleep_for(std::chrono::milliseconds(2))) {
    measurement.exclusive = gate_.close(timeout());
    if (is_closed_) throw Skip({ProblemCode::lost, "Profiling ended before the launch could be replayed.", ""});
    if (process_.has_green_context) {
      throw Skip({ProblemCode::green_context,
                  "The program has made a green context, and none of its launches can be measured after that.",
                  "Run the kernel in an ordinary context."});
    }
    if (!measurement.exclusive.alone)
      throw Skip(
          {ProblemCode::thread_stuck, "Another thread stayed inside a CUDA call for longer than the --timeout.", ""});
    // The first chance to search for earlier allocations: a context is current, and none of the memory is ours yet.
    if (!process_.captures.any() && process_.awaits_probing.exchange(false)) adopt_earlier_memory(process_);
    if (!process_.captures.any()) return;
    if (process_.captures.any_of_this_thread() || Clock::now() - start > timeout()) {
      throw Skip({ProblemCode::stream_capture,
                  "A stream was being captured, and measuring would have broken the capture.",
                  "Select another launch with -s."});
    }
    measurement.exclusive = {};
  }
}

std::optional<Session::Measurement> Session::begin_launch(const LaunchArguments& launch, CUcontext context,
                                                          const KnownFunction& function) {
  const CUlaunchConfig& config = launch.config;
  const std::optional<Origin> origin = trace.find_origin(function.name);
  const std::string& settings = function.settings();
  std::optional<Launch> record;
  {
    const Selector::Candidate candidate{function.name,
                                        reinterpret_cast<std::uint64_t>(launch.handle),
                                        current_device(),
                                        {config.gridDimX, config.gridDimY, config.gridDimZ},
                                        {config.blockDimX, config.blockDimY, config.blockDimZ},
                                        config.sharedMemBytes,
                                        nullptr,
                                        origin ? &*origin : nullptr,
                                        scalars_of_launch(launch, function, origin ? &*origin : nullptr)};
    const std::lock_guard lock(mutex_);
    record = select(candidate, function, context, config.hStream);
    if (!record) return std::nullopt;
    record->settings = settings;
    ++active_measurements_;
  }

  Measurement measurement;
  try {
    // Before the gate closes, since it may wait for the GIL.
    if (request.probes_addresses && !settings.empty()) record->tensors = python::triton_tensors();
    const bool needs_code =
        request.count_instructions || request.sample || request.probes_addresses || !request.capsule_folder.empty();
    if (needs_code && is_cupy(record->library) && !record->is_a_librarys())
      record->source_text = function.cupy_source(launch.handle);
    close_gate(measurement);
    if (launch.obstacle) throw Skip(*launch.obstacle);
    if (CUcontext own = context; CU_TRY(cuStreamGetCtx, config.hStream, &own) == CUDA_SUCCESS && own != context) {
      throw Skip({ProblemCode::cannot_replay, "Its stream belongs to another context than the current one.",
                  "Make that context current before the launch."});
    }
    ContextResources& resources = resources_.activate(context);
    KernelCall call(launch);
    inherit_cache_policy(call, config.hStream);
    auto kernel = std::make_shared<CudaKernel>(std::move(call), *record, resources.device, process_);
    if (request.task == Task::kernel_replay) kernel->find_roots(CudaKernel::IfUnseen::learn_from_launch);
    // Early, so that the launcher disassembles while the passes run.
    if (needs_code && !record->is_closed())
      kernel->record.module = process_.modules.publish({record->mangled}, std::nullopt);
    resources.measurer->before(std::move(kernel));
    measurement.resources = &resources;
  } catch (const std::runtime_error& error) {
    report_skipped(*reporter, *record, problem_from(error, "It could not be prepared for measuring"));
    if (process_.captures.any()) with_selector([&](Selector& selector) { selector.forget(record->sequence); });
  }
  return measurement;
}

std::optional<Session::Measurement> Session::begin_graph(const GraphShadow& graph, CUcontext context, CUstream stream,
                                                         const FindFunction& find) {
  if (process_.captures.takes_in(stream)) return std::nullopt;
  if (!graph.unreadable.empty()) {
    reporter->send(message::Trouble{
        {ProblemCode::call_failed,
         concat("A CUDA graph could not be read, so its kernels were not considered (", graph.unreadable, ")."), ""}});
  }
  std::vector<std::pair<const GraphShadow::Node*, KnownFunction>> matching;
  graph.visit([&](const GraphShadow::Node& node) {
    if (node.type == CU_GRAPH_NODE_TYPE_CONDITIONAL && node.bodies.empty())
      report_unseen("Kernels inside a graph's conditional nodes");
    if (!node.kernel) return;
    if (KnownFunction known = find(node.kernel->function, node.name.c_str()); known.matches)
      matching.emplace_back(&node, std::move(known));
  });
  // For a node that no stream capture made, the origin is the place where its graph is launched.
  const std::optional<Origin> launcher = matching.empty() ? std::nullopt : trace.find_origin("a graph");
  std::map<const GraphShadow::Node*, Launch> selected;
  {
    const int device = matching.empty() ? 0 : current_device();
    const std::lock_guard lock(mutex_);
    for (const auto& [node, function] : matching) {
      const KernelCall& call = *node->kernel;
      const Origin* origin = !launcher ? nullptr : node->captured.kernel.empty() ? &*launcher : &node->captured.origin;
      const Scalars scalars = tells_arguments_apart(origin)
                                  ? scalars_of(call.arguments, call.parameters, function.compares_structures, process_)
                                  : Scalars();
      auto record = select({node->name, reinterpret_cast<std::uint64_t>(call.function), device, call.grid, call.block,
                            call.dynamic_shared, &node->captured.ranges, origin, scalars},
                           function, context, stream);
      if (!record) continue;
      record->graph_node = true;
      record->settings = node->captured.settings;
      selected[node] = std::move(*record);
    }
    if (selected.empty()) return std::nullopt;
    ++active_measurements_;
  }

  Measurement measurement;
  try {
    close_gate(measurement);
    ContextResources& resources = resources_.activate(context);
    if (graph.has_memory_nodes) resources_.release(held_launches);
    measurement.graph = std::make_unique<GraphReplay>(resources.device, resources.store, *reporter, timeout(),
                                                      make_graph_run(graph, selected, resources.device, process_));
    measurement.resources = &resources;
  } catch (const std::runtime_error& error) {
    const Problem obstacle = problem_from(error, "Its graph could not be prepared for measuring");
    for (const auto& entry : selected) report_skipped(*reporter, entry.second, obstacle);
  }
  return measurement;
}

void Session::report_unseen(const std::string& kernels, const char* remedy) {
  const std::lock_guard lock(mutex_);
  if (is_closed_ || !unseen_.insert(kernels).second) return;
  reporter->send(message::Trouble{
      {ProblemCode::unseen_launches, kernels + " cannot be seen, so none of them was considered.", remedy}});
}

bool Session::end(Measurement& measurement, CUresult result, bool may_defer) {
  const ScopeExit unmute(unmute_kernel_output);
  const std::string error = result == CUDA_SUCCESS ? "" : describe(result);
  if (measurement.resources != nullptr) {
    or_stop_the_program(*reporter, [&] {
      Measurer& measurer = *measurement.resources->measurer;
      measurement.graph
          ? std::exchange(measurement.graph, nullptr)->finish(measurer, *measurement.resources->runner, error)
          : measurer.after(error);
    });
  }
  bool complete = false;
  with_selector([&](Selector& selector) { complete = --active_measurements_ == 0 && selector.exhausted(); });
  if (is_closed_) return false;
  resources_.update_held();
  last_measured_ = Clock::now();
  if (!process_.captures.any() && (complete || resources_.wanted_by_others())) resources_.release(all_but_contexts);
  if (!process_.captures.any() && !(may_defer && may_defer_)) resources_.release(held_launches);
  if (complete) send_tally();
  return complete;
}

void Session::release(unsigned what) {
  const CallGate::ExclusiveLock exclusive = gate_.close(timeout());
  const ScopeExit unmute(unmute_kernel_output);
  if (is_closed_) return;
  if (!exclusive.alone) {
    resources_.abandon_launches(replay_was_blocked());
  } else if (!process_.captures.any()) {  // during a capture, only the contexts can still be held
    resources_.release(what);
  }
}

void Session::stop_deferring() {
  may_defer_ = false;
  bool measuring = false;
  with_selector([&](Selector&) { measuring = active_measurements_ > 0; });
  if (measuring || (held() & held_launches) != 0) release(held_launches);
  if (request.trace) flush_trace();
  send_tally();
}

void Session::send_tally() {
  trace.send();
  if (!tally_changed_.exchange(false)) return;
  with_selector([this](Selector& selector) {
    reporter->send(selector.tally());
    if (const auto origins = selector.take_origins()) reporter->send(*origins);
  });
}

void Session::flush_trace() {
  const CallGate::ExclusiveLock exclusive = gate_.close(Seconds(0.1));
  if (exclusive.alone) trace.flush();
}

void Session::do_periodic_work() {
  if (is_closed_) return;
  trace.prepare_window();
  if (trace.is_flush_due()) flush_trace();
  send_tally();
  const auto is_due = [this] {
    return resources_.wanted_by_others() ||
           ((held() & held_launches) != 0 && Clock::now() - last_measured_.load() > longest_deferral);
  };
  if (!is_due()) return;
  // No call of the program's is waiting for this, so if it is busy, a later call tries again.
  const Seconds moment(0.5);
  const CallGate::ExclusiveLock exclusive = gate_.close(moment);
  if (!is_due()) return;  // it has waited for a measurement
  const ScopeExit done([this] {
    unmute_kernel_output();
    last_measured_ = Clock::now();
  });
  bool idle = false;
  log_failure(
      [&] { idle = exclusive.alone && (held() & all_but_contexts) != 0 && process_.contexts.wait_idle(moment); });
  if (idle) resources_.release(resources_.wanted_by_others() ? all_but_contexts : held_launches);
}

void Session::close(const CallGate::ExclusiveLock& exclusive, unsigned what, const std::optional<Problem>& failure) {
  const unsigned holding = held();
  if (is_closed_.exchange(true)) return;
  const ScopeExit unmute(unmute_kernel_output);
  send_tally();
  trace.close(exclusive.alone);
  if ((holding & held_launches) != 0 && exclusive.alone && !failure) {
    resources_.replay_last_launches();
  } else if ((holding & held_launches) != 0) {
    resources_.abandon_launches(failure.value_or(replay_was_blocked()));
  }
  if ((holding & what) != 0 && exclusive.alone && !process_.captures.any())
    log_failure([&] { resources_.release(what); });
}

}  // namespace warpgauge
