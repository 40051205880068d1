// CUPTI's activity records. Each kernel and copy takes a microsecond, and is followed by an idle one.

#include <algorithm>
#include <cstring>
#include <set>
#include <utility>

#include "machine.hpp"

namespace stand_in {
namespace {

union Record {
  CUpti_ActivityKernel9 kernel;
  CUpti_ActivityMemcpy5 copy;
};

struct Tracer {
  CUpti_BuffersCallbackRequestFunc request = nullptr;
  CUpti_BuffersCallbackCompleteFunc complete = nullptr;
  std::set<CUpti_ActivityKind> enabled;
  std::vector<Record> records;
  std::uint64_t free_from = 0, kernels = 0;
};

template <class Part>
Part* add(Part Record::*part, CUpti_ActivityKind kind) {
  auto& tracer = the<Tracer>();
  if (!tracer.enabled.contains(kind)) return nullptr;
  Part& record = tracer.records.emplace_back().*part = {};
  record.kind = kind;
  record.correlationId = current_call();
  record.start = std::max(tracer.free_from, timestamp());
  tracer.free_from = record.start + 2000;
  record.end = record.start + 1000;
  return &record;
}

}  // namespace

void trace_kernel(const CUfunc_st& kernel, unsigned blocks, unsigned threads, CUstream stream) {
  auto* record = add(&Record::kernel, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
  if (record == nullptr) return;
  if (std::to_string(++the<Tracer>().kernels) == setting("STAND_IN_UNFINISHED")) record->start = record->end = 0;
  record->name = kernel.name.c_str();
  record->gridX = static_cast<std::int32_t>(blocks);
  record->blockX = static_cast<std::int32_t>(threads);
  record->gridY = record->gridZ = record->blockY = record->blockZ = 1;
  record->streamId = static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(stream));
}

void trace_copy(std::size_t bytes, CUpti_ActivityMemcpyKind kind) {
  auto* record = add(&Record::copy, CUPTI_ACTIVITY_KIND_MEMCPY);
  if (record == nullptr) return;
  record->bytes = bytes;
  record->copyKind = kind;
}

}  // namespace stand_in

using namespace stand_in;

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc request,
                                           CUpti_BuffersCallbackCompleteFunc complete) {
  CUPTI_ENTRY;
  the<Tracer>().request = request;
  the<Tracer>().complete = complete;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
  CUPTI_ENTRY;
  the<Tracer>().enabled.insert(kind);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind) {
  CUPTI_ENTRY;
  the<Tracer>().enabled.erase(kind);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushPeriod(uint32_t /*time*/) {
  CUPTI_ENTRY;
  return CUPTI_SUCCESS;
}

// Unless it is forced, it keeps a buffer back that holds an unfinished record.
CUptiResult cuptiActivityFlushAll(uint32_t flag) {
  CUPTI_ENTRY;
  std::vector<Record>& records = the<Tracer>().records;
  const bool is_whole = std::all_of(records.begin(), records.end(), [](const Record& record) {
    return record.kernel.kind != CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL || record.kernel.end != 0;
  });
  if (!is_whole && flag != CUPTI_ACTIVITY_FLAG_FLUSH_FORCED) return CUPTI_SUCCESS;
  const std::vector<Record> all = std::exchange(records, {});
  for (std::size_t sent = 0; sent < all.size();) {
    std::uint8_t* buffer = nullptr;
    std::size_t size = 0;
    std::size_t most_records = 0;
    the<Tracer>().request(&buffer, &size, &most_records);
    const std::size_t count = std::min(all.size() - sent, size / sizeof(Record));
    std::memcpy(buffer, &all[sent], count * sizeof(Record));
    sent += count;
    the<Tracer>().complete(nullptr, 0, buffer, size, count * sizeof(Record));
  }
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetTimestamp(uint64_t* now) {
  CUPTI_ENTRY;
  *now = timestamp();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t* buffer, size_t size, CUpti_Activity** record) {
  CUPTI_ENTRY;
  std::uint8_t* next = *record == nullptr ? buffer : reinterpret_cast<std::uint8_t*>(*record) + sizeof(Record);
  *record = reinterpret_cast<CUpti_Activity*>(next);
  return next < buffer + size ? CUPTI_SUCCESS : CUPTI_ERROR_MAX_LIMIT_REACHED;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext /*context*/, uint32_t /*stream*/, size_t* dropped) {
  CUPTI_ENTRY;
  *dropped = 0;
  return CUPTI_SUCCESS;
}
