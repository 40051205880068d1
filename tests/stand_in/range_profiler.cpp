// CUPTI's Range Profiler and host calls. Each counter takes one pass.

#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>
#include <span>

#include "counter_image.hpp"
#include "machine.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
struct CUpti_Profiler_Host_Object {
  std::vector<std::uint8_t> config;  // the counters' numbers, by pass
  bool spoiled = false;
};

namespace stand_in {
namespace {

auto suffixes = std::to_array<const char*>({".sum"});
auto chips = std::to_array<const char*>({"STANDIN"});
constexpr double duration_ns = 20000;
constexpr double stale_value = 0x1p40;
constexpr unsigned safe_passes = 4;

struct Profiler {
  bool enabled = false, in_pass = false, pushed = false;
  bool predecessor_ended_early = false;
  std::size_t capacity = 0;  // like the passes, that of the first configuration
  unsigned passes_since_enabling = 0, passes_ever = 0;
  std::vector<std::uint8_t> config;
  std::span<std::uint8_t> image;
  std::size_t pass = 0, next_range = 0;
};

std::size_t number_of(std::string_view name) {
  return static_cast<std::size_t>(std::find(counters.begin(), counters.end(), name.substr(0, name.find('.'))) -
                                  counters.begin());
}

}  // namespace

bool in_counter_pass() { return the<Profiler>().in_pass; }
unsigned counter_passes_run() { return the<Profiler>().passes_ever; }

// Any kernel takes a range, a helper too. Those beyond the capacity are dropped without a word.
void count_kernel(const CUfunc_st& /*kernel*/, std::uint64_t loaded) {
  auto& profiler = the<Profiler>();
  if (!profiler.in_pass || (setting("STAND_IN_CUPTI") == "12" && !profiler.pushed)) return;
  const std::size_t range = profiler.next_range++;
  if (range >= std::min(profiler.capacity, ranges_in(profiler.image).size())) return;
  const bool stale =
      instructions_were_counted() && profiler.predecessor_ended_early && profiler.passes_since_enabling <= safe_passes;
  const std::size_t counter = profiler.config.at(profiler.pass);
  const double value = counter == 0 ? duration_ns : static_cast<double>(loaded);
  ranges_in(profiler.image)[range].at(counter) = stale ? stale_value : value;
  count_in(profiler.image.data()) = std::max<std::uint64_t>(count_in(profiler.image.data()), range + 1);
}

}  // namespace stand_in

using namespace stand_in;

CUptiResult cuptiProfilerHostGetSupportedChips(CUpti_Profiler_Host_GetSupportedChips_Params* params) {
  params->numChips = chips.size();
  params->ppChipNames = chips.data();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerHostInitialize(CUpti_Profiler_Host_Initialize_Params* params) {
  CUPTI_ENTRY;
  params->pHostObject = new CUpti_Profiler_Host_Object;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerHostDeinitialize(CUpti_Profiler_Host_Deinitialize_Params* params) {
  CUPTI_ENTRY;
  delete params->pHostObject;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerHostGetBaseMetrics(CUpti_Profiler_Host_GetBaseMetrics_Params* params) {
  CUPTI_ENTRY;
  params->ppMetricNames = counters.data();
  params->numMetrics = params->metricType == CUPTI_METRIC_TYPE_COUNTER ? counters.size() : 0;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerHostGetSubMetrics(CUpti_Profiler_Host_GetSubMetrics_Params* params) {
  CUPTI_ENTRY;
  params->ppSubMetrics = suffixes.data();
  params->numOfSubmetrics = suffixes.size();
  return CUPTI_SUCCESS;
}

// One name that it rejects spoils the object for all others.
CUptiResult cuptiProfilerHostConfigAddMetrics(CUpti_Profiler_Host_ConfigAddMetrics_Params* params) {
  CUPTI_ENTRY;
  auto& host = *params->pHostObject;
  for (const char* name : std::span(params->ppMetricNames, params->numMetrics)) {
    host.spoiled = host.spoiled || number_of(name) == counters.size();
    host.config.push_back(static_cast<std::uint8_t>(number_of(name)));
  }
  return host.spoiled ? CUPTI_ERROR_INVALID_METRIC_NAME : CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerHostGetConfigImageSize(CUpti_Profiler_Host_GetConfigImageSize_Params* params) {
  CUPTI_ENTRY;
  params->configImageSize = params->pHostObject->config.size();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerHostGetConfigImage(CUpti_Profiler_Host_GetConfigImage_Params* params) {
  CUPTI_ENTRY;
  std::copy(params->pHostObject->config.begin(), params->pHostObject->config.end(), params->pConfigImage);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerHostGetNumOfPasses(CUpti_Profiler_Host_GetNumOfPasses_Params* params) {
  CUPTI_ENTRY;
  params->numOfPasses = params->configImageSize;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerHostEvaluateToGpuValues(CUpti_Profiler_Host_EvaluateToGpuValues_Params* params) {
  CUPTI_ENTRY;
  const auto ranges = ranges_in({const_cast<std::uint8_t*>(params->pCounterDataImage), params->counterDataImageSize});
  for (std::size_t i = 0; i < params->numMetrics; ++i)
    params->pMetricValues[i] = ranges[params->rangeIndex].at(number_of(params->ppMetricNames[i]));
  return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerEnable(CUpti_RangeProfiler_Enable_Params* params) {
  CUPTI_ENTRY;
  auto& profiler = the<Profiler>();
  if (profiler.enabled) return CUPTI_ERROR_INVALID_OPERATION;
  profiler = {.enabled = true,
              .predecessor_ended_early = profiler.predecessor_ended_early,
              .passes_ever = profiler.passes_ever};
  params->pRangeProfilerObject = reinterpret_cast<CUpti_RangeProfiler_Object*>(&profiler);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerDisable(CUpti_RangeProfiler_Disable_Params* /*params*/) {
  CUPTI_ENTRY;
  auto& profiler = the<Profiler>();
  profiler.enabled = profiler.in_pass = false;
  profiler.predecessor_ended_early = profiler.passes_since_enabling > 0 && profiler.passes_since_enabling < safe_passes;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerGetCounterDataSize(CUpti_RangeProfiler_GetCounterDataSize_Params* params) {
  CUPTI_ENTRY;
  params->counterDataSize = size_of_image(params->maxNumOfRanges);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerCounterDataImageInitialize(
    CUpti_RangeProfiler_CounterDataImage_Initialize_Params* params) {
  CUPTI_ENTRY;
  for (Range& range : ranges_in({params->pCounterData, params->counterDataSize}))
    range.fill(std::numeric_limits<double>::quiet_NaN());
  return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerSetConfig(CUpti_RangeProfiler_SetConfig_Params* params) {
  CUPTI_ENTRY;
  auto& profiler = the<Profiler>();
  if (profiler.capacity == 0) {
    profiler.capacity = params->maxRangesPerPass;
    profiler.config.assign(params->pConfig, params->pConfig + params->configSize);
  }
  profiler.image = {params->pCounterDataImage, params->counterDataImageSize};
  profiler.pass = params->passIndex;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerStart(CUpti_RangeProfiler_Start_Params* /*params*/) {
  [[maybe_unused]] static void* const opened_by_the_first_pass = dlopen("libcuda.so.1", RTLD_LAZY);
  CUPTI_ENTRY;
  // The first pass loads the driver's PTX compiler, which registers an exit handler.
  static bool compiler_is_gone = false;
  [[maybe_unused]] static const int registered = std::atexit([] { compiler_is_gone = true; });
  if (compiler_is_gone) crash("a pass needs the PTX compiler, whose exit handler has run");
  if (const std::string error = setting("STAND_IN_COUNTERS"); !error.empty())
    return static_cast<CUptiResult>(std::stoi(error));
  auto& profiler = the<Profiler>();
  profiler.in_pass = true;
  profiler.next_range = 0;
  ++profiler.passes_since_enabling;
  ++profiler.passes_ever;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerPushRange(CUpti_RangeProfiler_PushRange_Params* /*params*/) {
  CUPTI_ENTRY;
  the<Profiler>().pushed = true;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerPopRange(CUpti_RangeProfiler_PopRange_Params* /*params*/) {
  CUPTI_ENTRY;
  the<Profiler>().pushed = false;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerStop(CUpti_RangeProfiler_Stop_Params* params) {
  CUPTI_ENTRY;
  auto& profiler = the<Profiler>();
  profiler.in_pass = false;
  params->isAllPassSubmitted = ++profiler.pass == profiler.config.size() ? 1 : 0;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerDecodeData(CUpti_RangeProfiler_DecodeData_Params* /*params*/) {
  CUPTI_ENTRY;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerGetCounterDataInfo(CUpti_RangeProfiler_GetCounterDataInfo_Params* params) {
  CUPTI_ENTRY;
  params->numTotalRanges = count_in(const_cast<std::uint8_t*>(params->pCounterDataImage));
  return CUPTI_SUCCESS;
}
