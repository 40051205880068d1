#pragma once

#include "collect/cupti/tracing/tracer.hpp"
#include "collect/cupti/tracking/process_state.hpp"
#include "protocol/request.hpp"

namespace warpgauge {

// What a triage records beside its measurements: the trace, the overhead in it, and the launches' origins. It does only
// what the request asks for. Its functions may be called from any thread.
class SessionTrace {
 public:
  SessionTrace(const Request& request, NvtxRanges& ranges, Reporter& reporter, ProcessState& process);

  void set_profiling(bool on);
  // Starts PyTorch's observer once --delay has passed.
  void prepare_window();
  // Calls `prepare_window`, and is true if this thread's call should open the window. The window waits for an operator
  // or backward pass that began before the observer did, because its launches would have no operator.
  [[nodiscard]] bool may_open_window();

  // PyTorch's observer slows the program. The selected launches are compared with the others, so the observer runs only
  // for those, and for a graph that is being captured.
  void watch_python();
  // Of this thread's launch of the kernel.
  std::optional<Origin> find_origin(std::string_view kernel);

  // At the entry of a traced call. Gives the number of its scope, or nothing without a trace.
  std::optional<std::uint32_t> begin_call(std::uint32_t correlation, bool starts_work);
  void end_call(const std::string& name, std::uint64_t start, std::uint32_t correlation, std::uint32_t scope,
                bool failed);

  void send();
  [[nodiscard]] bool is_flush_due() { return tracer_ && tracer_->is_flush_due(); }
  // These need the gate closed, so that they do not run during another thread's replay.
  void flush();
  void close(bool is_alone);

 private:
  [[nodiscard]] bool needs_origins() const;
  // True from the end of --delay until `set_profiling` has opened the window.
  [[nodiscard]] bool is_window_due() const;

  const Request& request_;
  ProcessState& process_;
  std::unique_ptr<Tracer> tracer_;
  std::atomic<std::uint64_t> origins_found_{0}, later_origins_found_{0};
  std::atomic<double> window_first_asked_{0};  // in `steady_seconds`
  std::atomic<bool> is_closed_{false};
  // Shared with the NVTX callbacks, which can outlast the session.
  std::shared_ptr<std::atomic<bool>> is_profiling_ = std::make_shared<std::atomic<bool>>(false);
  std::atomic<bool> watches_compiler_{false};
};

}  // namespace warpgauge
