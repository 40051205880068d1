#include "cupti/launch_collector.hpp"

#include <unistd.h>

#include "base/scope_exit.hpp"
#include "cupti/instruction_probes.hpp"

namespace warpgauge {
namespace {

// A program that has stopped making selected launches should not have to exit for its report to be safe.
constexpr std::chrono::seconds longest_deferral{2};

// Loading takes a quarter of a second, and so does the driver's own start. A program must not exit in the middle of it,
// and exit() destroys the thread's own objects before it runs any library's handlers.
void load_libraries_in_background() {
  static std::atomic<bool> loaded{false};
  thread_local const ScopeExit wait([process = getpid()] {
    while (!loaded && getpid() == process) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  });
  std::thread([] {
    quietly(load_counter_libraries);
    start_nvml();
    loaded = true;
  }).detach();
}

// A stream's L2 policy applies to its kernels, and ours run on another stream.
void inherit_cache_policy(KernelCall& call, CUstream stream) {
  CUlaunchAttribute attribute{};
  attribute.id = CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW;
  if (CU_TRY(cuStreamGetAttribute, stream, attribute.id, &attribute.value) == CUDA_SUCCESS &&
      attribute.value.accessPolicyWindow.num_bytes > 0) {
    call.add_attribute(attribute);
  }
}

}  // namespace

std::unique_ptr<Collector> start_launch_collector(const Request& request, Reporter& reporter, const NvtxRanges& ranges,
                                                  void (*finish_at_exit)()) {
  return std::make_unique<LaunchCollector>(request, reporter, ranges, finish_at_exit);
}

LaunchCollector::LaunchCollector(const Request& request, Reporter& reporter, const NvtxRanges& ranges,
                                 void (*finish_at_exit)())
    : request_(request),
      reporter_(reporter),
      finish_at_exit_(finish_at_exit),
      selector_(request.selection, ranges),
      sessions_(request, reporter, process_) {
  process_.modules.on_publish = [this](const message::Cubin& cubin) { reporter_.send(cubin); };
  graphs_.on_problem = [this](const std::string& text) { reporter_.send(message::Problem{text}); };
  add_memory_hooks(hooks_, process_);
  add_graph_hooks(hooks_, graphs_);
  add_own_hooks();
  subscribe();
  if (request.task != Task::listing) load_libraries_in_background();
}

const LaunchCollector::Function& LaunchCollector::function(CUcontext context, CUfunction handle, const char* name) {
  for (auto [entry, end] = functions_.equal_range(handle); entry != end; ++entry) {
    if (entry->second.context == context) return entry->second;
  }
  if (name == nullptr && CU_TRY(cuFuncGetName, &name, handle) != CUDA_SUCCESS) name = "(unnamed)";
  const auto [known, fresh] = name_matches_.try_emplace(name);
  if (fresh) {
    known->second = selector_.name_matches(name);
    reporter_.send(message::KernelSeen{name});
  }
  process_.modules.launched(context, handle, name);
  return functions_.emplace(handle, Function{context, name, known->second})->second;
}

std::optional<Launch> LaunchCollector::select(const Function& function, CUcontext context, CUfunction handle,
                                              const Dim3& grid, const Dim3& block, unsigned shared, CUstream stream) {
  int device = 0;
  if (CU_TRY(cuCtxGetDevice, &device) != CUDA_SUCCESS) return std::nullopt;  // the launch will fail by itself
  tally_changed_ = true;
  auto record = selector_.select({function.name, reinterpret_cast<std::uint64_t>(handle), device, grid, block, shared});
  if (!record || request_.task == Task::listing || record->sequence < request_.first_sequence ||
      record->sequence > request_.last_sequence)
    return std::nullopt;
  unsigned long long id = 0;
  if (CU_TRY(cuCtxGetId, context, &id) == CUDA_SUCCESS) record->context = id;
  if (CU_TRY(cuStreamGetId, stream, &id) == CUDA_SUCCESS) record->stream = id;
  record->replay_mode = request_.task == Task::single_pass ? "application" : "kernel";
  record->cache_control = request_.evict_l2 ? "all" : "none";
  return record;
}

// Leaves the gate closed in any case. Returns why nothing can be measured now, if so.
std::string LaunchCollector::close_gate() {
  const Seconds bound(request_.timeout_seconds);
  for (const auto start = Clock::now();; std::this_thread::sleep_for(std::chrono::milliseconds(2))) {
    if (!gate_.close(bound)) return "Another thread stayed inside a CUDA call for longer than the --timeout.";
    const std::lock_guard lock(mutex_);
    if (captures_.empty()) return "";
    const bool own = std::any_of(captures_.begin(), captures_.end(),
                                 [](const auto& c) { return c.second == std::this_thread::get_id(); });
    if (own || Clock::now() - start > bound) {
      return "A stream was being captured, and measuring would have broken the capture. Select another launch with -s.";
    }
    gate_.open();
  }
}

bool LaunchCollector::begin_launch(const LaunchArguments& launch, CUcontext context, const char* name) {
  std::optional<Launch> record;
  {
    const std::lock_guard lock(mutex_);
    const CUlaunchConfig& config = launch.config;
    if (context == nullptr || launch.handle == nullptr) return false;
    const Function& known = function(context, launch.handle, name);
    // A launch into a stream that is being captured only adds a node.
    if (!known.matches || (!captures_.empty() && is_capturing(config.hStream))) return false;
    record = select(known, context, launch.handle, {config.gridDimX, config.gridDimY, config.gridDimZ},
                    {config.blockDimX, config.blockDimY, config.blockDimZ}, config.sharedMemBytes, config.hStream);
    if (!record) return false;
    ++measurements_underway_;
  }

  std::string obstacle = close_gate();
  try {
    if (!obstacle.empty()) throw Skip(obstacle);
    session_ = &sessions_.activate(context);
    KernelCall call(launch);
    inherit_cache_policy(call, launch.config.hStream);
    auto kernel = std::make_shared<CudaKernel>(std::move(call), *record, session_->device, process_);
    if (request_.task == Task::kernel_replay) kernel->find_roots();
    // Early, so that the launcher disassembles while the passes run.
    if (request_.count_instructions || request_.sample) process_.modules.publish({record->mangled}, std::nullopt);
    session_->measurer->before(std::move(kernel));
    return true;
  } catch (const Skip& skip) {
    obstacle = skip.what();
  } catch (const DeviceError& error) {
    obstacle = concat("It could not be prepared for measuring: ", error.what(), ".");
  }
  report_skipped(reporter_, *record, obstacle);
  {
    const std::lock_guard lock(mutex_);
    if (!captures_.empty()) selector_.forget(record->sequence);
  }
  reopen_gate();
  return false;
}

bool LaunchCollector::begin_graph(CUgraphExec graph, CUcontext context, CUstream stream) {
  const auto shadow = graphs_.find(graph);
  if (!shadow) return false;
  std::map<const GraphShadow::Node*, Launch> selected;
  {
    const std::lock_guard lock(mutex_);
    if (!captures_.empty() && is_capturing(stream)) return false;
    shadow->visit([&](const GraphShadow::Node& node) {
      if (node.type == CU_GRAPH_NODE_TYPE_CONDITIONAL && name_matches_.emplace("(conditional node)", false).second) {
        reporter_.send(message::Notice{"kernels inside a graph's conditional nodes cannot be seen or measured"});
      }
      if (!node.kernel) return;
      const KernelCall& call = *node.kernel;
      const Function& known = function(context, call.function, node.name.c_str());
      if (!known.matches) return;
      if (auto record = select(known, context, call.function, call.grid, call.block, call.dynamic_shared, stream)) {
        record->graph_node = true;
        selected[&node] = std::move(*record);
      }
    });
    if (selected.empty()) return false;
    ++measurements_underway_;
  }

  std::string obstacle = close_gate();
  try {
    if (!obstacle.empty()) throw Skip(obstacle);
    session_ = &sessions_.activate(context);
    if (track_graph_memory(graph, false)) session_->measurer->flush();
    auto run = make_graph_run(*shadow, selected, session_->device, process_);
    graph_replay_ = std::make_unique<GraphReplay>(session_->device, session_->store, reporter_,
                                                  Seconds(request_.timeout_seconds), std::move(run));
    return true;
  } catch (const Skip& skip) {
    obstacle = skip.what();
  } catch (const DeviceError& error) {
    obstacle = concat("Its graph could not be prepared for measuring: ", error.what(), ".");
  }
  for (auto& entry : selected) report_skipped(reporter_, entry.second, obstacle);
  reopen_gate();
  return false;
}

// Memory that a graph allocates and does not free is the program's from then on. Returns whether it has such nodes.
bool LaunchCollector::track_graph_memory(CUgraphExec graph, bool launched) {
  const auto shadow = graphs_.find(graph);
  if (!shadow || !shadow->has_memory_nodes) return false;
  shadow->visit([&](const GraphShadow::Node& node) {
    if (node.type == CU_GRAPH_NODE_TYPE_MEM_ALLOC && launched)
      process_.memory.add(node.memory.base, {node.memory.size, MemoryMap::Origin::pool});
    if (node.type == CU_GRAPH_NODE_TYPE_MEM_FREE && launched) process_.memory.remove(node.memory.base);
  });
  return true;
}

void LaunchCollector::end_measurement(Underway underway, CUresult result) {
  const std::string error = result == CUDA_SUCCESS ? "" : describe(result);
  if (underway == Underway::graph) {
    std::exchange(graph_replay_, nullptr)->finish(*session_->measurer, error);
  } else {
    session_->measurer->after(error);
  }
  if (reopen_gate()) detach();
}

// True if that was the last launch to measure, and all is let go of.
bool LaunchCollector::reopen_gate() {
  unmute_kernel_output();
  sessions_.update_held();
  last_measured_ = Clock::now();
  // Registered this late, it runs before the exit handlers of the runtime and of CUPTI.
  if (!std::exchange(finishes_at_exit_, true)) finish_at_exit_();
  bool exhausted = false;
  bool capturing = false;
  {
    const std::lock_guard lock(mutex_);
    exhausted = --measurements_underway_ == 0 && selector_.exhausted();
    capturing = !captures_.empty();
  }
  if (!capturing && (exhausted || sessions_.wanted_by_others())) sessions_.settle(all_but_contexts);
  unmute_kernel_output();
  if (exhausted) {
    send_tally();
    stand_down();
    if (request_.kill) {
      std::fflush(stdout);
      reporter_.ask(message::Finished{});  // answered by a signal
    }
  }
  gate_.open();
  return exhausted && !capturing;
}

void LaunchCollector::settle(unsigned what) {
  const bool alone = gate_.close(Seconds(request_.timeout_seconds));
  const ScopeExit reopen([this] {
    unmute_kernel_output();
    gate_.open();
  });
  if (!alone) {
    sessions_.abandon_launches(
        "Another thread stayed inside a CUDA call when its deferred replay was due. Use --defer no.");
    return;
  }
  {
    const std::lock_guard lock(mutex_);
    if (!captures_.empty()) return;  // all but the contexts was settled before the capture began
  }
  sessions_.settle(what);
}

void LaunchCollector::send_tally() {
  if (!tally_changed_.exchange(false)) return;
  const std::lock_guard lock(mutex_);
  reporter_.send(selector_.tally());
}

void LaunchCollector::tend() {
  if (done_) return;
  guarded([this] {
    send_tally();
    const bool stale =
        (sessions_.held() & held_launches) != 0 && Clock::now() - last_measured_.load() > longest_deferral;
    if (!stale && !sessions_.wanted_by_others()) return;
    // The program asked for nothing, so a busy moment is passed over, and nothing is lost by it.
    const Seconds patience(0.5);
    const bool alone = gate_.close(patience);
    const ScopeExit reopen([this] {
      unmute_kernel_output();
      last_measured_ = Clock::now();
      gate_.open();
    });
    bool idle = false;
    quietly([&] {
      idle = alone && !done_ && (sessions_.held() & all_but_contexts) != 0 && process_.contexts.wait_idle(patience);
    });
    if (idle) sessions_.settle(sessions_.wanted_by_others() ? all_but_contexts : held_launches);
  });
}

void LaunchCollector::finish() {
  sessions_.wait_for_preparation();
  if (done_) return;
  guarded([this] {
    send_tally();
    if ((sessions_.held() & held_launches) != 0) settle(held_launches);
    // This also waits for a replay that `tend` has begun. Handing the counters back spares the next in the queue a
    // wait.
    if (gate_.close(Seconds(0.2)) && (sessions_.held() & held_counters) != 0)
      quietly([this] { sessions_.settle(held_counters); });
    stand_down();
  });
}

void LaunchCollector::stand_down() noexcept {
  done_ = true;
  unmute_kernel_output();
  quietly([this] {
    // From here on, a context's end is not seen. Freeing would wait for a stuck kernel.
    if (!process_.contexts.stuck()) {
      disable_sampling(nullptr);
      end_sass_counting();
    }
    CUPTI_CALL(cuptiEnableAllDomains, 0, subscriber_);
  });
  gate_.remove();
}

// With every callback off, CUPTI still adds half a microsecond to a launch. Detaching it is allowed on the exit from a
// call, but it races with other threads' calls, and would cut off a program that uses the same CUPTI.
void LaunchCollector::detach() {
  if (threads_seen_ > 1 || cupti_is_shared() || process_.contexts.stuck()) return;
  sessions_.wait_for_preparation();
  quietly([] { CUPTI_CALL(cuptiFinalize); });
}

}  // namespace warpgauge
