#pragma once

#include "collect/call_gate.hpp"
#include "collect/cupti/collector/session_resources.hpp"
#include "collect/cupti/collector/session_trace.hpp"
#include "collect/cupti/graphs/graph_shadow.hpp"
#include "collect/selection/selector.hpp"

namespace warpgauge {

inline constexpr const char* attach_earlier = "Call attach() before it is made.";

// Keeps the first text that any thread finds. `find` runs outside call_once, since it may wait for the GIL or the
// dynamic loader.
class TextFoundOnce {
 public:
  template <class Find>
  const std::string& get(Find find) {
    if (is_known_) return text_;
    std::string found = find();
    std::call_once(once_, [&] {
      text_ = std::move(found);
      is_known_ = true;
    });
    return text_;
  }

 private:
  std::once_flag once_;
  std::atomic<bool> is_known_{false};
  std::string text_;
};

// A kernel that the program has launched.
struct KnownFunction {
  std::string name;
  bool matches = false;  // its name passes the session's filter
  Library library{};
  // Found at its first launch that matches, and shared by all copies.
  struct Details {
    std::once_flag parameters_once;
    std::vector<Span> parameters;
    TextFoundOnce settings, source;
  };
  std::shared_ptr<Details> details{};
  // Whether structures among its arguments count in telling launches apart. PyTorch's are mostly padding and unused
  // slots, which can hold anything.
  bool compares_structures = false;

  // Triton's, or empty. Call it from inside a launch of a kernel that matches: the first call reads Python's frames.
  [[nodiscard]] const std::string& settings() const;
  // Likewise, the text of a RawKernel.
  [[nodiscard]] const std::string& cupy_source(CUfunction handle) const;
};

// Serves one request. Its functions may be called from any thread.
class Session {
 public:
  using FindFunction = std::function<KnownFunction(CUfunction handle, const char* name)>;
  // A selected launch or graph, from the entry to the exit of the program's call.
  struct Measurement {
    CallGate::ExclusiveLock exclusive;
    ContextResources* resources = nullptr;  // null if it cannot be measured
    std::unique_ptr<GraphReplay> graph;
  };

  Session(Request asked, std::shared_ptr<Reporter> to, NvtxRanges& ranges, ProcessState& process, CallGate& gate);

  // Costly the first time for a name.
  bool name_matches(const std::string& name);
  template <class Action>
  void with_selector(Action action) {
    const std::lock_guard lock(mutex_);
    action(selector_);
  }
  void set_profiling(bool on);
  // The launching thread itself opens --delay's window, so that the trace and the selector agree on its first launch.
  void open_window_if_due();
  // Starts building the device's counter configuration, if that can overlap with the creation of its context.
  // True if it did.
  bool prepare_early(int device);

  // Nothing if no launch is selected. Otherwise `end` must follow: after the program's call, or at once if the
  // measurement has no resources.
  std::optional<Measurement> begin_launch(const LaunchArguments& launch, CUcontext context,
                                          const KnownFunction& function);
  std::optional<Measurement> begin_graph(const GraphShadow& graph, CUcontext context, CUstream stream,
                                         const FindFunction& find);
  // Reports, once for each text, that some kernels cannot be seen. `kernels` starts the sentence.
  void report_unseen(const std::string& kernels, const char* remedy = "Launch them directly to measure them.");
  // True if that was the last launch to measure, and the memory and counters have been released. Without `may_defer`,
  // the launch is replayed before this returns, unless a stream is being captured.
  bool end(Measurement& measurement, CUresult result, bool may_defer);

  // Bits of `Held`.
  [[nodiscard]] unsigned held() const { return is_closed_ ? 0 : resources_.held(); }
  // Closes the gate and releases these. Deferred launches are released by replaying them.
  void release(unsigned what);
  void do_periodic_work();
  void stop_deferring();
  // With the gate closed. Replays deferred launches, or reports them as lost to `failure`, and releases `what`.
  void close(const CallGate::ExclusiveLock& exclusive, unsigned what,
             const std::optional<Problem>& failure = std::nullopt);
  void wait_for_preparation() { resources_.wait_for_preparation(); }
  [[nodiscard]] Seconds timeout() const { return Seconds(request.timeout_seconds); }

  const Request request;
  // A thread that is in a driver call keeps its session beyond `Tracker::stop`, and may still report.
  const std::shared_ptr<Reporter> reporter;
  SessionTrace trace;

 private:
  using Clock = std::chrono::steady_clock;

  std::optional<Launch> select(const Selector::Candidate& candidate, const KnownFunction& function, CUcontext context,
                               CUstream stream);
  [[nodiscard]] bool tells_arguments_apart(const Origin* origin) const;
  void set_started(bool on);
  Scalars scalars_of_launch(const LaunchArguments& launch, const KnownFunction& function, const Origin* origin);
  void flush_trace();
  void close_gate(Measurement& measurement);
  void send_tally();

  ProcessState& process_;
  CallGate& gate_;
  SessionResources resources_;
  std::atomic<bool> is_closed_{false};
  std::atomic<bool> may_defer_{true};
  std::atomic<bool> tally_changed_{false};
  std::atomic<Clock::time_point> last_measured_{};

  std::mutex mutex_;  // guards this group
  Selector selector_;
  std::map<std::string, bool> name_matches_;
  std::set<std::string> unseen_;
  int active_measurements_ = 0;
};

}  // namespace warpgauge
