#include "collect/cupti/tracing/tracer.hpp"

#include <cstdlib>
#include <thread>

#include "collect/cupti/api/api.hpp"
#include "collect/cupti/device/cuda_device.hpp"

namespace warpgauge {
namespace {

// CUPTI's buffer callbacks take no pointer of ours.
std::mutex receiver_mutex;
Tracer* receiver = nullptr;
std::atomic<std::uint64_t> tracers_made{0};

CopyDirection direction_of(std::uint8_t kind) {
  switch (kind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA: return CopyDirection::to_device;
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH: return CopyDirection::to_host;
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOH: return CopyDirection::within_host;
    case CUPTI_ACTIVITY_MEMCPY_KIND_PTOP: return CopyDirection::between_devices;
    default: return CopyDirection::within_device;
  }
}

void CUPTIAPI provide_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
  *size = std::size_t{256} << 10U;  // about a thousand records, which a process that is killed can lose
  *buffer = static_cast<std::uint8_t*>(std::malloc(*size));
  *most_records = 0;
}

Dim3 dimensions(std::int32_t x, std::int32_t y, std::int32_t z) {
  return {static_cast<std::uint32_t>(x), static_cast<std::uint32_t>(y), static_cast<std::uint32_t>(z)};
}

}  // namespace

Tracer::Tracer(NvtxRanges& ranges, Reporter& reporter) : ranges_(ranges), reporter_(reporter), serial_(++tracers_made) {
  constexpr std::uint32_t flush_period_ms = 200;
  std::uint64_t now = 0;
  CUPTI_CALL(cuptiGetTimestamp, &now);
  ranges_.use_clock_that_reads(now);
  CUPTI_CALL(cuptiActivityRegisterCallbacks, provide_buffer, take_buffer);
  for (const auto kind : traced_activities) CUPTI_CALL(cuptiActivityEnable, kind);
  CUPTI_CALL(cuptiActivityFlushPeriod, flush_period_ms);
  ranges_.report_visits_to([this](const NvtxRanges::Visit& visit) {
    const std::uint64_t end = std::max(overhead::mark(), visit.start);
    const std::lock_guard lock(mutex_);
    builder_.add({.start = visit.start,
                  .end = end,
                  .subject = builder_.name(visit.path.back().name),
                  .track = visit.thread,
                  .scope = builder_.scope({visit.path, profiling_}),
                  .kind = EventKind::range});
  });
  const std::lock_guard lock(receiver_mutex);
  receiver = this;
}

void Tracer::stop() {
  if (stopped_.exchange(true)) return;
  log_failure([this] {
    for (const auto kind : traced_activities) CUPTI_CALL(cuptiActivityDisable, kind);
    CUPTI_CALL(cuptiActivityFlushAll, CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);  // or the next would get these
  });
  ranges_.report_visits_to(nullptr);
  const std::lock_guard lock(receiver_mutex);
  if (receiver == this) receiver = nullptr;
}

std::uint32_t Tracer::name(const std::string& text) {
  const std::lock_guard lock(mutex_);
  return builder_.name(text);
}

std::uint32_t Tracer::scope_number() {
  // Looking at the ranges would cost more than all the rest.
  thread_local std::tuple<std::uint64_t, std::uint64_t, bool> seen;
  thread_local std::uint32_t own_scope = 0;
  if (const std::tuple now(serial_, ranges_.version(), profiling_.load()); std::exchange(seen, now) != now) {
    const Scope current = scope();
    const std::lock_guard lock(mutex_);
    own_scope = builder_.scope(current);
  }
  return own_scope;
}

void Tracer::add_call(std::uint32_t name, std::uint64_t start, std::uint32_t correlation, std::uint32_t scope) {
  const std::uint64_t end = std::max(overhead::mark(), start);
  const std::lock_guard lock(mutex_);
  builder_.add({start, end, 0, name, this_thread_number(), correlation, scope, 0, 0, EventKind::call});
}

void Tracer::expect(std::uint32_t correlation, Certainty certainty) {
  const std::lock_guard lock(mutex_);
  ++expected_;
  awaited_.emplace(correlation, certainty);
  publish_work_count();
}

void Tracer::forget(std::uint32_t correlation) {
  const std::lock_guard lock(mutex_);
  awaited_.erase(correlation);
  publish_work_count();
}

// Later versions of these records only add fields at the end.
void Tracer::add_record(const CUpti_Activity& record) {
  const auto add = [this](const auto& work, EventKind kind, std::uint32_t subject, std::uint64_t bytes, bool pageable,
                          CopyDirection direction = CopyDirection::none) {
    if (work.end < work.start || work.start == 0) {
      ++unfinished_;
      return;
    }
    arrived_ += awaited_.erase(work.correlationId);
    builder_.add({work.start, work.end, bytes, subject, work.streamId, work.correlationId, 0, 0,
                  static_cast<std::uint16_t>(work.deviceId), kind, pageable, direction});
  };
  const auto add_copy = [&](const auto& copy) {
    const CopyDirection direction = direction_of(copy.copyKind);
    add(copy, EventKind::copy, builder_.name(name_of(direction)), copy.bytes,
        copy.srcKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE || copy.dstKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE,
        direction);
  };
  const std::lock_guard lock(mutex_);
  if (record.kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
    const auto& k = reinterpret_cast<const CUpti_ActivityKernel9&>(record);
    const KernelShape shape{k.name != nullptr ? k.name : "(unnamed)", dimensions(k.gridX, k.gridY, k.gridZ),
                            dimensions(k.blockX, k.blockY, k.blockZ),
                            static_cast<std::uint64_t>(k.dynamicSharedMemory)};
    add(k, EventKind::kernel, builder_.kernel(shape), 0, false);
  } else if (record.kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
    add_copy(reinterpret_cast<const CUpti_ActivityMemcpy5&>(record));
  } else if (record.kind == CUPTI_ACTIVITY_KIND_MEMCPY2) {
    add_copy(reinterpret_cast<const CUpti_ActivityMemcpyPtoP4&>(record));
  } else if (record.kind == CUPTI_ACTIVITY_KIND_MEMSET) {
    const auto& fill = reinterpret_cast<const CUpti_ActivityMemset4&>(record);
    add(fill, EventKind::memset, builder_.name("memset"), fill.bytes, false);
  }
}

void Tracer::take_buffer(CUcontext context, std::uint32_t stream, std::uint8_t* buffer, std::size_t /*size*/,
                         std::size_t used) {
  log_failure([&] {
    const std::lock_guard lock(receiver_mutex);
    if (receiver == nullptr) return;
    for (CUpti_Activity* record = nullptr;
         WARPGAUGE_LOOK_UP(cupti_symbol, cuptiActivityGetNextRecord)(buffer, used, &record) == CUPTI_SUCCESS;)
      receiver->add_record(*record);
    std::size_t dropped = 0;
    CUPTI_CALL(cuptiActivityGetNumDroppedRecords, context, stream, &dropped);
    if (dropped > 0)
      receiver->reporter_.send(
          message::Trouble{{ProblemCode::lost, concat("CUPTI dropped ", counted(dropped, "record"), "."), ""}});
  });
  std::free(buffer);
}

void Tracer::send() {
  const std::lock_guard in_order(send_mutex_);
  std::unique_lock lock(mutex_);
  if (!builder_.has_events()) return;
  message::TracePart part{builder_.take(), arrived_ - sent_};
  sent_ = arrived_;
  lock.unlock();
  part.trace.overhead_marks = overhead::take_marks();
  part.trace.hold_ups = overhead::take_hold_ups();
  reporter_.send(std::move(part));
}

bool Tracer::is_flush_due() {
  constexpr std::chrono::milliseconds longest_wait{500};
  const auto now = std::chrono::steady_clock::now();
  const std::lock_guard lock(mutex_);
  const bool pauses = std::exchange(expected_at_last_look_, expected_) == expected_;
  if (awaited_.empty()) flushed_at_ = now;
  const bool is_due =
      now - flushed_at_ > longest_wait || (pauses && !awaited_.empty() && expected_ != expected_at_last_flush_);
  if (is_due) std::tie(flushed_at_, expected_at_last_flush_) = std::tie(now, expected_);
  return is_due;
}

void Tracer::flush(Seconds timeout) {
  const auto awaits_kernels = [this] {
    const std::lock_guard lock(mutex_);
    return std::any_of(awaited_.begin(), awaited_.end(),
                       [](const auto& entry) { return entry.second == Certainty::sure; });
  };
  for (const auto start = std::chrono::steady_clock::now();;
       std::this_thread::sleep_for(std::chrono::milliseconds(2))) {
    log_failure([] { CUPTI_CALL(cuptiActivityFlushAll, 0); });
    if (std::chrono::steady_clock::now() - start >= timeout || !awaits_kernels()) break;
  }
  send();
}

void Tracer::finish() {
  log_failure([] { CUPTI_CALL(cuptiActivityFlushAll, CUPTI_ACTIVITY_FLAG_FLUSH_FORCED); });
  ranges_.report_visits_to(nullptr);
  send();
  std::unique_lock lock(mutex_);
  const std::uint64_t lost = std::exchange(unfinished_, 0);
  awaited_.clear();
  arrived_ = sent_ = 0;
  publish_work_count();
  lock.unlock();
  if (lost == 0) return;
  reporter_.send(
      message::Trouble{{ProblemCode::lost,
                        concat("The trace lacks ", lost, lost == 1 ? " launch or copy" : " launches and copies",
                               " that had not finished when tracing ended."),
                        "Synchronise before the program ends."}});
}

}  // namespace warpgauge
