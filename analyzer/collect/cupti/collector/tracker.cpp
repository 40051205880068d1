#include "collect/cupti/collector/tracker.hpp"

#include <pthread.h>

#include "base/host_memory.hpp"
#include "base/parallel.hpp"
#include "base/scope_exit.hpp"
#include "collect/cupti/collector/loader_lock.hpp"
#include "collect/cupti/counters/instruction_profilers.hpp"
#include "collect/origins/calling_library.hpp"

namespace warpgauge {
namespace {

std::atomic<bool> cuda_has_started{false};
std::atomic<bool> forked{false};
thread_local bool in_collector = false;

// Loading takes a quarter of a second, as does the driver's start, so the two overlap. The process must not run exit
// handlers in the middle of it. exit() destroys thread-local objects first, so the one below loads the libraries again,
// which waits for the background thread. Unlike a join, that cannot deadlock if this thread holds the loader's lock.
void load_libraries_in_background() {
  static std::atomic<bool> begun{false};
  if (begun.exchange(true)) return;
  thread_local const ScopeExit finish([] {
    if (!forked) log_failure(load_counter_libraries);
  });
  run_in_background([] { log_failure(load_counter_libraries); });
}

}  // namespace

void note_cuda_has_started() { cuda_has_started.store(true, std::memory_order_relaxed); }

// The loader may know it by a relative path, which means another file once the program has changed its folder.
Path collector_library() { return mapped_file_at(reinterpret_cast<std::uintptr_t>(&collector_library)); }

bool is_forked_child() { return forked; }

bool is_inside_a_call() { return in_collector || inside_call; }

std::unique_ptr<Collector> make_launch_collector(NvtxRanges& ranges, Lifetime lifetime) {
  return std::make_unique<Tracker>(ranges, std::move(lifetime));
}

Tracker::Tracker(NvtxRanges& ranges, Lifetime lifetime) : ranges_(ranges), lifetime_(std::move(lifetime)) {
  process_.runners.usual.program = process_.runners.for_addresses.program = lifetime_.runner;
  process_.run_patching_step = [](const std::function<void()>& step) {
    unmute_kernel_output();  // one thread at a time can be muted
    run_with_loader_lock([&step] {
      in_collector = true;
      const ScopeExit unmute(unmute_kernel_output);
      step();
    });
  };
  pthread_atfork(nullptr, nullptr, [] { forked = cuda_has_started.load(); });
  add_memory_hooks(hooks_, process_);
  add_graph_hooks(hooks_, graphs_);
  add_own_hooks();
  subscribe();
}

void Tracker::start(const Request& request, std::shared_ptr<Reporter> reporter) {
  note_cuda_has_started();  // or will at any moment, and the session's threads would be missing after a fork
  auto fresh = std::make_shared<Session>(request, reporter, ranges_, process_, gate_);
  const std::lock_guard lock(mutex_);
  if (is_shut_down_ || session_)
    throw DeviceError(is_shut_down_ ? "the collector has stopped" : "a session is under way");
  process_.modules.publish_to([to = std::move(reporter)](const message::Cubin& cubin) { to->send(cubin); });
  functions_.clear();  // they hold the verdicts of the last session's filter
  if (request.trace) {
    follow_traced_calls(true);
    lifetime_.has_deferred();  // CUPTI always holds records back
  }
  session_ = std::move(fresh);
  if (request.prefers_runner) log_failure([this] { process_.runners.usual.start(); });  // its start overlaps with ours
  if (request.task != Task::listing) load_libraries_in_background();
}

void Tracker::stop() {
  const std::shared_ptr<Session> ending = session();
  if (!ending) return;
  if (process_.captures.any()) throw DeviceError("a session cannot stop while a stream is being captured");
  ending->wait_for_preparation();
  guarded([&] {
    ending->close(gate_.close(ending->timeout()), all_but_contexts | held_contexts);
    disable_sampling(nullptr);
    if (ending->request.trace) follow_traced_calls(false);
  });
  const std::lock_guard lock(mutex_);
  session_.reset();
}

void Tracker::do_periodic_work() {
  guarded([this] {
    if (const auto current = session()) current->do_periodic_work();
  });
}

void Tracker::stop_deferring() {
  guarded([this] {
    if (const auto current = session()) current->stop_deferring();
  });
}

void Tracker::finish() {
  if (forked) return;
  const std::shared_ptr<Session> ending = session();
  if (ending) ending->wait_for_preparation();
  if (is_shut_down_) return;
  guarded([&] {
    const bool has_work = ending && (ending->held() & held_launches) != 0;
    const CallGate::ExclusiveLock exclusive = gate_.close(has_work ? ending->timeout() : Seconds(0.2));
    // Releasing the counters now spares the next process in the queue a wait for the driver's clean-up.
    if (ending) ending->close(exclusive, held_counters);
    shut_down(exclusive);
  });
}

std::shared_ptr<Session> Tracker::session() {
  const std::lock_guard lock(mutex_);
  return session_;
}

KnownFunction Tracker::function(Session* session, CUcontext context, CUfunction handle, const char* name, Use use) {
  std::unique_lock lock(mutex_);
  for (auto [entry, end] = functions_.equal_range(handle); entry != end; ++entry) {
    const KnownFunction& known = entry->second.second;
    // Copying the name would be most of the cost of a launch that does not match.
    if (entry->second.first == context) return known.matches ? known : KnownFunction();
  }
  lock.unlock();
  const Library caller = use == Use::launched ? calling_library() : std::nullopt;
  lock.lock();
  if (name == nullptr && CU_TRY(cuFuncGetName, &name, handle) != CUDA_SUCCESS) name = "(unnamed)";
  process_.modules.launched(context, handle, name);
  if (caller) libraries_[name] = caller;
  KnownFunction known{name, session != nullptr && session->name_matches(name), libraries_[name]};
  if (known.matches) {
    known.details = std::make_shared<KnownFunction::Details>();
    known.compares_structures =
        is_closed_kernel(known.library, known.name) || !is_library_kernel(known.library, KernelName(known.name));
  }
  if (session == session_.get()) functions_.emplace(handle, std::pair(context, known));
  return known;
}

// A replay on another thread can load libraries, whose exit handlers would run before ours and while it still uses
// them. exit() destroys its thread's objects before it runs any handler, so the main thread waits there.
void Tracker::note_new_thread() {
  ++threads_seen_;
  if (!is_main_thread()) return;
  sees_exit_begin_ = true;
  thread_local const ScopeExit await_replay([this] {
    const std::shared_ptr<Session> current = forked || is_inside_a_call() ? nullptr : session();
    if (!current || (current->held() & held_launches) == 0) return;
    const CallGate::SharedLock shared = gate_.enter();
    if ((current->held() & held_launches) == 0) lifetime_.finish_at_exit();
  });
}

// True if it has shut the Tracker down.
bool Tracker::end_measurement(ActiveCall& active, CUresult result) {
  Session& session = *active.session;
  Session::Measurement measurement = std::exchange(active.measurement, std::nullopt).value_or(Session::Measurement());
  // Registered this late, it runs before the exit handlers of the runtime and of CUPTI. A deferred launch also needs
  // the libraries that an earlier replay has loaded, such as the driver's PTX compiler.
  const ScopeExit register_again([&] {
    if (!std::exchange(finishes_at_exit_, true) || (session.held() & held_launches) != 0) lifetime_.finish_at_exit();
  });
  // A main thread that makes no CUDA calls cannot wait at exit: see `note_new_thread`. Then the first launch is not
  // deferred, so that the libraries which a replay needs are loaded while the program waits.
  const bool complete = session.end(measurement, result, sees_exit_begin_ || finishes_at_exit_);
  if ((session.held() & held_launches) != 0) lifetime_.has_deferred();
  if (!complete || !lifetime_.one_session) return false;
  session.close(measurement.exclusive, 0);
  shut_down(measurement.exclusive);
  if (session.request.kill) {
    std::fflush(stdout);
    session.reporter->ask(message::Finished{});  // answered by a signal
  }
  return true;
}

void Tracker::guarded(const std::function<void()>& action) noexcept {
  if (forked || std::exchange(in_collector, true)) return;
  try {
    action();
  } catch (const std::exception& error) {
    fail(error);
  }
  in_collector = false;
}

void Tracker::fail(const std::exception& error) noexcept {
  unmute_kernel_output();
  debug_log("the collector stops: ", error.what());
  const std::shared_ptr<Session> current = session();
  const Problem problem = problem_from(error, "Profiling stopped early");
  if (current) current->reporter->send(message::Trouble{problem});
  const CallGate::ExclusiveLock exclusive = gate_.close(Seconds(0.2));
  if (current) log_failure([&] { current->close(exclusive, all_but_contexts, problem); });
  shut_down(exclusive);
}

// The gate must be closed, so that no other thread is in a measurement whose exit callback would then never come.
void Tracker::shut_down(const CallGate::ExclusiveLock& /*exclusive*/) noexcept {
  if (is_shut_down_.exchange(true)) return;
  gate_.stop_counting_calls();
  process_.runners.stop();
  log_failure([this] {
    // From here on, a context's end is not seen. Freeing would wait for a stuck kernel.
    if (!process_.contexts.stuck()) {
      disable_sampling(nullptr);
      end_sass_counting();
    }
    CUPTI_CALL(cuptiEnableAllDomains, 0, subscriber_);
  });
}

// With every callback off, CUPTI still adds half a microsecond to a launch. Detaching it is allowed on the exit from a
// call, but it races with other threads' calls, and would cut off a program that uses the same CUPTI.
void Tracker::detach(Session& session) {
  if (threads_seen_ > 1 || cupti_is_shared() || process_.contexts.stuck() || process_.captures.any()) return;
  session.wait_for_preparation();
  log_failure([] { CUPTI_CALL(cuptiFinalize); });
}

}  // namespace warpgauge
