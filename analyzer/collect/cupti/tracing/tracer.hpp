#pragma once

#include <cupti.h>

#include <mutex>
#include <unordered_map>

#include "collect/measurer.hpp"
#include "collect/selection/nvtx_ranges.hpp"
#include "collect/selection/trace_builder.hpp"

namespace warpgauge {

// Records the GPU's work through CUPTI's activity records, the NVTX ranges, and the calls that it is told of.
// Thread-safe. There may be one at a time.
class Tracer {
 public:
  // Throws DeviceError.
  Tracer(NvtxRanges& ranges, Reporter& reporter);
  Tracer(const Tracer&) = delete;
  Tracer& operator=(const Tracer&) = delete;
  ~Tracer() { stop(); }

  void set_profiling(bool on) { profiling_ = on; }
  [[nodiscard]] Scope scope() const { return {ranges_.around_this_thread().open, profiling_}; }
  std::uint32_t name(const std::string& text);
  // The number of this thread's scope.
  std::uint32_t scope_number();
  // A call of this thread's that ends now.
  void add_call(std::uint32_t name, std::uint64_t start, std::uint32_t correlation, std::uint32_t scope);
  // A call has started GPU work, whose record is missing until it has been sent. A kernel surely leaves one; a graph or
  // a copy may be empty.
  enum class Certainty { likely, sure };
  void expect(std::uint32_t correlation, Certainty certainty);
  void forget(std::uint32_t correlation);

  // Sends what it has.
  void send();
  // CUPTI hands over only full buffers by itself, and a process can end at any moment. A flush makes the next launch
  // take a new buffer, so one is due when the program pauses, and otherwise seldom. For one thread to call now and
  // then.
  bool is_flush_due();
  // Sends the records of work that has ended. With a timeout, it waits for the kernels that are still running.
  void flush(Seconds timeout = {});
  // Sends all that CUPTI holds and the ranges that are still open, and reports work that has not ended as lost.
  void finish();
  // Makes way for another Tracer.
  void stop();

 private:
  static void CUPTIAPI take_buffer(CUcontext context, std::uint32_t stream, std::uint8_t* buffer, std::size_t size,
                                   std::size_t used);
  void add_record(const CUpti_Activity& record);
  // The caller holds `mutex_`.
  void publish_work_count() { reporter_.set_work_count(awaited_.size() + arrived_); }

  NvtxRanges& ranges_;
  Reporter& reporter_;
  std::uint64_t serial_;
  std::atomic<bool> profiling_{false};
  std::atomic<bool> stopped_{false};
  std::uint64_t expected_at_last_look_ = 0, expected_at_last_flush_ = 0;
  std::chrono::steady_clock::time_point flushed_at_{};
  std::mutex send_mutex_;  // keeps the parts in order
  std::mutex mutex_;       // taken after that one, and after that of the ranges
  TraceBuilder builder_;
  std::unordered_map<std::uint32_t, Certainty> awaited_;  // by correlation: CUPTI has not given their records yet
  std::uint64_t expected_ = 0;                            // ever
  std::uint64_t arrived_ = 0;                             // awaited records that have come
  std::uint64_t sent_ = 0;                                // those of them that are sent
  std::uint64_t unfinished_ = 0;
};

}  // namespace warpgauge
