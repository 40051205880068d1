// The benchmark's baseline: CUPTI's own kernel replay, with auto ranges and the profiler kept enabled. It brackets the
// program's launch, so CUPTI alone saves, restores and replays. It serves one thread and one context of device 0.
//
//   CUDA_INJECTION64_PATH   this library
//   BASELINE_COUNTERS       a file of counter names
//   BASELINE_KERNELS        a regex, searched in the mangled name
//   BASELINE_COUNT          the most launches to measure
//   BASELINE_OUTPUT         receives a line for each launch: the mangled name, then the values in the counters' order

#include <cupti.h>
#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <regex>
#include <string>
#include <vector>

#define CUPTI_PARAMS(Type, name) \
  Type name { Type##_STRUCT_SIZE }
#define CUPTI_CALL(function, ...) require(function(__VA_ARGS__), #function)

namespace {

// A baseline that carried on after a failure would look fast.
[[noreturn]] void stop(const std::string& why) {
  std::fprintf(stderr, "baseline: %s\n", why.c_str());
  std::_Exit(3);
}

void require(CUptiResult result, const char* function) {
  if (result != CUPTI_SUCCESS) stop(std::string(function) + " returned " + std::to_string(result));
}

std::string setting(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr) stop(std::string(name) + " is not set");
  return value;
}

class Profiler {
 public:
  explicit Profiler(CUcontext context) {
    std::ifstream file(setting("BASELINE_COUNTERS"));
    counters_.assign(std::istream_iterator<std::string>(file), {});
    if (counters_.empty()) stop("BASELINE_COUNTERS names no counters");
    for (const auto& counter : counters_) names_.push_back(counter.c_str());

    CUPTI_PARAMS(CUpti_Profiler_Initialize_Params, initialize);
    CUPTI_CALL(cuptiProfilerInitialize, &initialize);
    build_config();
    CUPTI_PARAMS(CUpti_RangeProfiler_Enable_Params, enable);
    enable.ctx = context;
    CUPTI_CALL(cuptiRangeProfilerEnable, &enable);
    profiler_ = enable.pRangeProfilerObject;

    CUPTI_PARAMS(CUpti_RangeProfiler_GetCounterDataSize_Params, size);
    size.pRangeProfilerObject = profiler_;
    size.pMetricNames = names_.data();
    size.numMetrics = names_.size();
    size.maxNumOfRanges = size.maxNumRangeTreeNodes = 1;
    CUPTI_CALL(cuptiRangeProfilerGetCounterDataSize, &size);
    image_.resize(size.counterDataSize);
  }

  void start() {
    CUPTI_PARAMS(CUpti_RangeProfiler_CounterDataImage_Initialize_Params, clear);
    clear.pRangeProfilerObject = profiler_;
    clear.counterDataSize = image_.size();
    clear.pCounterData = image_.data();
    CUPTI_CALL(cuptiRangeProfilerCounterDataImageInitialize, &clear);

    CUPTI_PARAMS(CUpti_RangeProfiler_SetConfig_Params, configure);
    configure.pRangeProfilerObject = profiler_;
    configure.configSize = config_.size();
    configure.pConfig = config_.data();
    configure.counterDataImageSize = image_.size();
    configure.pCounterDataImage = image_.data();
    configure.range = CUPTI_AutoRange;
    configure.replayMode = CUPTI_KernelReplay;
    configure.maxRangesPerPass = 1;
    configure.numNestingLevels = configure.minNestingLevel = configure.targetNestingLevel = 1;
    CUPTI_CALL(cuptiRangeProfilerSetConfig, &configure);

    CUPTI_PARAMS(CUpti_RangeProfiler_Start_Params, begin);
    begin.pRangeProfilerObject = profiler_;
    CUPTI_CALL(cuptiRangeProfilerStart, &begin);
  }

  std::vector<double> finish() {
    CUPTI_PARAMS(CUpti_RangeProfiler_Stop_Params, end);
    end.pRangeProfilerObject = profiler_;
    CUPTI_CALL(cuptiRangeProfilerStop, &end);

    CUPTI_PARAMS(CUpti_RangeProfiler_DecodeData_Params, decode);
    decode.pRangeProfilerObject = profiler_;
    CUPTI_CALL(cuptiRangeProfilerDecodeData, &decode);
    if (decode.numOfRangeDropped > 0) stop("CUPTI dropped the range");

    std::vector<double> values(names_.size());
    CUPTI_PARAMS(CUpti_Profiler_Host_EvaluateToGpuValues_Params, evaluate);
    evaluate.pHostObject = host_;
    evaluate.pCounterDataImage = image_.data();
    evaluate.counterDataImageSize = image_.size();
    evaluate.ppMetricNames = names_.data();
    evaluate.numMetrics = names_.size();
    evaluate.pMetricValues = values.data();
    CUPTI_CALL(cuptiProfilerHostEvaluateToGpuValues, &evaluate);
    return values;
  }

 private:
  void build_config() {
    CUPTI_PARAMS(CUpti_Device_GetChipName_Params, chip);
    CUPTI_CALL(cuptiDeviceGetChipName, &chip);
    CUPTI_PARAMS(CUpti_Profiler_Host_Initialize_Params, host);
    host.profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER;
    host.pChipName = chip.pChipName;
    CUPTI_CALL(cuptiProfilerHostInitialize, &host);
    host_ = host.pHostObject;

    CUPTI_PARAMS(CUpti_Profiler_Host_ConfigAddMetrics_Params, add);
    add.pHostObject = host_;
    add.ppMetricNames = names_.data();
    add.numMetrics = names_.size();
    CUPTI_CALL(cuptiProfilerHostConfigAddMetrics, &add);

    CUPTI_PARAMS(CUpti_Profiler_Host_GetConfigImageSize_Params, size);
    size.pHostObject = host_;
    CUPTI_CALL(cuptiProfilerHostGetConfigImageSize, &size);
    config_.resize(size.configImageSize);

    CUPTI_PARAMS(CUpti_Profiler_Host_GetConfigImage_Params, get);
    get.pHostObject = host_;
    get.configImageSize = config_.size();
    get.pConfigImage = config_.data();
    CUPTI_CALL(cuptiProfilerHostGetConfigImage, &get);
  }

  std::vector<std::string> counters_;
  std::vector<const char*> names_;
  std::vector<std::uint8_t> config_;
  std::vector<std::uint8_t> image_;
  CUpti_Profiler_Host_Object* host_ = nullptr;
  CUpti_RangeProfiler_Object* profiler_ = nullptr;
};

class Baseline {
 public:
  Baseline() { output_.precision(17); }

  void on_launch(const CUpti_CallbackData& call) {
    if (busy_) return;  // CUPTI's own launches
    busy_ = true;
    if (call.callbackSite == CUPTI_API_ENTER) {
      *call.correlationData = static_cast<std::uint64_t>(!measuring_ && begin(call));
    } else if (*call.correlationData != 0) {
      end(call);
    }
    busy_ = false;
  }

 private:
  bool begin(const CUpti_CallbackData& call) {
    if (left_ == 0 || call.symbolName == nullptr || !std::regex_search(call.symbolName, kernels_)) return false;
    --left_;
    kernel_ = call.symbolName;
    if (profiler_ == nullptr) profiler_ = new Profiler(call.context);
    profiler_->start();
    return measuring_ = true;
  }

  void end(const CUpti_CallbackData& call) {
    if (*static_cast<const CUresult*>(call.functionReturnValue) != CUDA_SUCCESS) stop(kernel_ + " failed to launch");
    output_ << kernel_;
    for (const double value : profiler_->finish()) output_ << ' ' << value;
    output_ << '\n' << std::flush;
    measuring_ = false;
  }

  std::regex kernels_{setting("BASELINE_KERNELS")};
  std::uint64_t left_ = std::stoull(setting("BASELINE_COUNT"));
  std::ofstream output_{setting("BASELINE_OUTPUT")};
  Profiler* profiler_ = nullptr;  // lives as long as the process: CUPTI may be gone by the time of destructors
  std::string kernel_;
  bool measuring_ = false;
  bool busy_ = false;
};

void CUPTIAPI on_call(void* baseline, CUpti_CallbackDomain /*domain*/, CUpti_CallbackId /*id*/, const void* data) {
  static_cast<Baseline*>(baseline)->on_launch(*static_cast<const CUpti_CallbackData*>(data));
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" __attribute__((visibility("default"))) int InitializeInjection() {
  CUpti_SubscriberHandle subscriber = nullptr;
  CUPTI_CALL(cuptiSubscribe, &subscriber, on_call, new Baseline);
  for (const auto id : {CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx}) {
    CUPTI_CALL(cuptiEnableCallback, 1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id);
  }
  return 1;
}
