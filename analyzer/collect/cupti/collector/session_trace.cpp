#include "collect/cupti/collector/session_trace.hpp"

#include "collect/origins/origins.hpp"
#include "collect/origins/torch_compile.hpp"
#include "collect/origins/torch_observer.hpp"

namespace warpgauge {

SessionTrace::SessionTrace(const Request& request, NvtxRanges& ranges, Reporter& reporter, ProcessState& process)
    : request_(request), process_(process) {
  process.is_traced = request.trace;
  if (request.trace) {
    tracer_ = std::make_unique<Tracer>(ranges, reporter);
    overhead::start();
  }
  // A block may begin after the context was made, and cuInit may come before PyTorch is imported.
  if (request.find_origins) python::watch_compiler();
  if (process.attached_late) watch_python();
  if (request.find_origins && request.trace) {
    watch_operators_in_range([selection = request.selection, &ranges, profiling = is_profiling_] {
      return selection.admits(Scope{ranges.around_this_thread().open, *profiling});
    });
  }
}

void SessionTrace::set_profiling(bool on) {
  if (tracer_) tracer_->set_profiling(on);
  *is_profiling_ = on;
  watch_python();
}

bool SessionTrace::is_window_due() const {
  return tracer_ && request_.selection.has_window() && !*is_profiling_ && request_.seconds_into_window() >= 0;
}

bool SessionTrace::needs_origins() const {
  return request_.find_origins && !is_closed_ &&
         (!tracer_ || process_.captures.any() || request_.selection.admits(tracer_->scope()));
}

void SessionTrace::prepare_window() {
  if (is_window_due() && request_.find_origins) watch_operators();
}

// The wait has a limit, because one operator can run for as long as it likes.
bool SessionTrace::may_open_window() {
  if (!is_window_due()) return false;
  prepare_window();
  const double duration = request_.selection.duration;
  const double longest_wait = duration > 0 ? std::min(1.0, duration / 2) : 1.0;
  double never = 0;
  window_first_asked_.compare_exchange_strong(never, steady_seconds());
  return !awaits_observer() || steady_seconds() - window_first_asked_ > longest_wait;
}

void SessionTrace::watch_python() {
  if (request_.find_origins && !watches_compiler_.exchange(true)) python::watch_compiler();
  if (needs_origins()) watch_operators();
}

std::optional<Origin> SessionTrace::find_origin(std::string_view kernel) {
  constexpr std::uint64_t most_origins = 500000;
  constexpr std::uint64_t most_later_origins = 100000;
  if (!request_.find_origins) return std::nullopt;
  if (!needs_origins() || origins_found_++ >= most_origins) {
    if (!is_window_due()) pause_watching_operators();
    auto later = origin_in_later_backward_pass();  // see run/backward_lines.hpp
    return later && later_origins_found_++ < most_later_origins ? later : std::nullopt;
  }
  watch_operators();
  return current_origin(kernel);
}

std::optional<std::uint32_t> SessionTrace::begin_call(std::uint32_t correlation, bool starts_work) {
  if (!tracer_ || is_closed_) return std::nullopt;
  if (starts_work && !process_.captures.any()) tracer_->expect(correlation, Tracer::Certainty::likely);
  return tracer_->scope_number();
}

void SessionTrace::end_call(const std::string& name, std::uint64_t start, std::uint32_t correlation,
                            std::uint32_t scope, bool failed) {
  if (is_closed_) return;
  tracer_->add_call(tracer_->name(name), start, correlation, scope);
  if (failed) tracer_->forget(correlation);
}

void SessionTrace::send() {
  if (tracer_) tracer_->send();
}

void SessionTrace::flush() {
  if (tracer_ && !is_closed_ && !process_.captures.any()) tracer_->flush();
}

void SessionTrace::close(bool is_alone) {
  is_closed_ = true;
  if (request_.find_origins) stop_watching_operators();
  if (!tracer_) return;
  // A kernel's record is whole only once it has ended.
  if (is_alone && !process_.captures.any())
    log_failure([this] { process_.contexts.wait_idle(Seconds(request_.timeout_seconds)); });
  tracer_->finish();
  tracer_->stop();
  overhead::stop();
  process_.is_traced = false;  // or the last replay would turn tracing on again, for good
}

}  // namespace warpgauge
