#include "collect/cupti/counters/range_counters.hpp"

#include <algorithm>
#include <atomic>
#include <thread>

#include "base/parallel.hpp"
#include "collect/cupti/counters/instruction_profilers.hpp"

namespace warpgauge {
namespace {

std::atomic<bool> any_pass_started{false};

// CUPTI silently drops the ranges that it has no room for. With a spare one, a stray kernel shows as a range too many.
constexpr std::size_t spare_ranges = 1;

std::atomic<std::uint32_t> fewest_passes_of_a_profiler{UINT32_MAX};

}  // namespace

CounterConfig make_counter_config(const std::string& chip, Strings counters, const ConfigCache* cache, Order order) {
  start_profiler();
  if (chip.empty()) throw DeviceError("CUPTI does not know this GPU; it needs compute capability 7.5 or later");
  std::sort(counters.begin(), counters.end());
  CounterConfig config{chip, std::make_shared<Strings>(counters), {}, 0};
  if (counters.empty()) return config;
  if (cache != nullptr) config.image = cache->load(chip, counters);
  if (config.image.empty() && order == Order::sorted) config.image = MetricHost(chip).build_config(counters);
  if (config.image.empty()) config.image = MetricHost::shortest_config(chip, counters);
  config.passes = MetricHost::passes_of(config.image);
  return config;
}

RangeCounters::RangeCounters(CudaDevice& device, const std::string& uuid, std::shared_future<CounterConfig> config,
                             CounterPlan plan, std::function<void(const std::string&)> announce)
    : device_(device),
      full_config_(std::move(config)),
      plan_(std::move(plan)),
      announce_(std::move(announce)),
      gpu_lock_(gpu_lock_file(uuid)) {}

bool RangeCounters::ever_started() { return any_pass_started; }

void RangeCounters::reserve() {
  gpu_lock_.acquire([this] { announce_(waiting_for_gpu_lock); });
}

// CUPTI sizes its buffers once, for the first configuration, and silently drops the ranges of a later and larger one.
void RangeCounters::enable(std::size_t ranges) {
  if (ranges > capacity_) abandon();
  if (config().names->empty()) throw DeviceError("this GPU has none of the counters that were asked for");
  if (profiler_ != nullptr) return;
  CUPTI_PARAMS(CUpti_RangeProfiler_Enable_Params, params, pRangeProfilerObject);
  params.ctx = device_.context();
  CUPTI_CALL(cuptiRangeProfilerEnable, &params);
  profiler_ = params.pRangeProfilerObject;
  capacity_ = std::max(ranges, least_capacity_);
  passes_run_ = 0;
}

void RangeCounters::new_image(std::size_t ranges) {
  auto names = c_strings(*config().names);
  CUPTI_PARAMS(CUpti_RangeProfiler_GetCounterDataSize_Params, size, counterDataSize);
  size.pRangeProfilerObject = profiler_;
  size.pMetricNames = names.data();
  size.numMetrics = names.size();
  size.maxNumOfRanges = ranges + spare_ranges;
  size.maxNumRangeTreeNodes = static_cast<std::uint32_t>(size.maxNumOfRanges);
  CUPTI_CALL(cuptiRangeProfilerGetCounterDataSize, &size);
  image_.assign(size.counterDataSize, 0);

  CUPTI_PARAMS(CUpti_RangeProfiler_CounterDataImage_Initialize_Params, init, pCounterData);
  init.pRangeProfilerObject = profiler_;
  init.counterDataSize = image_.size();
  init.pCounterData = image_.data();
  CUPTI_CALL(cuptiRangeProfilerCounterDataImageInitialize, &init);
}

void RangeCounters::configure(CUpti_ProfilerReplayMode mode, std::uint32_t pass) {
  CUPTI_PARAMS(CUpti_RangeProfiler_SetConfig_Params, params, targetNestingLevel);
  params.pRangeProfilerObject = profiler_;
  params.configSize = config().image.size();
  params.pConfig = config().image.data();
  params.counterDataImageSize = image_.size();
  params.pCounterDataImage = image_.data();
  params.range = CUPTI_AutoRange;  // a user range adds about 60 us to the duration
  params.replayMode = mode;
  params.maxRangesPerPass = capacity_ + spare_ranges;
  params.numNestingLevels = params.minNestingLevel = params.targetNestingLevel = 1;
  params.passIndex = pass;
  CUPTI_CALL(cuptiRangeProfilerSetConfig, &params);
}

const CounterConfig& RangeCounters::config_for(const Strings& counters) {
  const CounterConfig& full = full_config_.get();
  if (counters.empty() || counters == *full.names) return full;
  if (const auto known = partial_configs_.find(counters); known != partial_configs_.end()) return known->second;
  const ConfigCache* cache = counters == without_patching(*full.names) ? unpatched_cache_ : nullptr;
  const CounterConfig& made = partial_configs_[counters] = make_counter_config(full.chip, counters, cache);
  if (cache != nullptr) cache->store(made.chip, *made.names, made.image);
  return made;
}

// An enabled profiler accepts a second configuration but keeps the passes of its first, so it must be enabled anew.
void RangeCounters::begin(std::size_t ranges, const Strings& counters) {
  const CounterConfig& wanted = config_for(counters);
  if (&wanted != &config()) abandon();
  round_config_ = &wanted;
  enable(ranges);
  new_image(ranges_ = ranges);
  configure(CUPTI_UserReplay, 0);
}

PassHistory RangeCounters::history() const {
  return {passes_run_, fewest_passes_of_a_profiler, has_counted_instructions()};
}

void RangeCounters::claim() {
  if (profiler_ != nullptr) return;
  begin(1, {});
  start_pass();
  stop_pass();
}

void RangeCounters::resume(const std::string& image, std::uint32_t pass, const Strings& counters) {
  // A pass is merged into the range of the same number, and only enabling anew makes that number the same in every run.
  abandon();
  round_config_ = &config_for(counters);
  enable(1);
  new_image(ranges_ = 1);
  if (pass > 0 && image.size() != image_.size())
    throw DeviceError("the earlier runs left no counter image for this launch");
  if (pass > 0) image_.assign(image.begin(), image.end());
  configure(CUPTI_ApplicationReplay, pass);
}

void RangeCounters::start_pass() {
  device_.synchronize();
  any_pass_started = true;
  CUPTI_PARAMS(CUpti_RangeProfiler_Start_Params, params, pRangeProfilerObject);
  params.pRangeProfilerObject = profiler_;
  // A process that has ended loses its lock a moment before the driver frees its counters.
  CUptiResult result = CUPTI_TRY(cuptiRangeProfilerStart, &params);
  for (; result == CUPTI_ERROR_HARDWARE_BUSY && busy_retries_ > 0; --busy_retries_) {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    result = CUPTI_TRY(cuptiRangeProfilerStart, &params);
  }
  check(result, "cuptiRangeProfilerStart");
  busy_retries_ = most_busy_retries;
  ++passes_run_;
  device_.set_observed(in_pass_ = true);
}

// CUPTI 12 takes automatic ranges only inside a pushed one, and 12.6 there takes them for copies too.
void RangeCounters::open_range() {
  if (cupti_major() >= 13) return;
  CUPTI_PARAMS(CUpti_RangeProfiler_PushRange_Params, params, pRangeName);
  params.pRangeProfilerObject = profiler_;
  params.pRangeName = "launch";
  CUPTI_CALL(cuptiRangeProfilerPushRange, &params);
  in_range_ = true;
}

void RangeCounters::close_range() {
  if (!std::exchange(in_range_, false)) return;
  CUPTI_PARAMS(CUpti_RangeProfiler_PopRange_Params, params, pRangeProfilerObject);
  params.pRangeProfilerObject = profiler_;
  CUPTI_CALL(cuptiRangeProfilerPopRange, &params);
}

bool RangeCounters::stop_pass() {
  device_.set_observed(in_pass_ = false);
  CUPTI_PARAMS(CUpti_RangeProfiler_Stop_Params, params, isAllPassSubmitted);
  params.pRangeProfilerObject = profiler_;
  CUPTI_CALL(cuptiRangeProfilerStop, &params);
  return params.isAllPassSubmitted != 0;
}

void RangeCounters::decode() {
  CUPTI_PARAMS(CUpti_RangeProfiler_DecodeData_Params, params, numOfRangeDropped);
  params.pRangeProfilerObject = profiler_;
  CUPTI_CALL(cuptiRangeProfilerDecodeData, &params);
  if (params.numOfRangeDropped > 0)
    throw DeviceError(concat("CUPTI dropped ", counted(params.numOfRangeDropped, "range")));
}

std::vector<Values> RangeCounters::evaluate() {
  // Ranges are only numbered, so one too many or too few would give a launch its neighbour's values.
  CUPTI_PARAMS(CUpti_RangeProfiler_GetCounterDataInfo_Params, info, numTotalRanges);
  info.pCounterDataImage = image_.data();
  info.counterDataImageSize = image_.size();
  CUPTI_CALL(cuptiRangeProfilerGetCounterDataInfo, &info);
  if (info.numTotalRanges != ranges_) {
    throw DeviceError(
        concat("CUPTI measured ", counted(info.numTotalRanges, "range"), " for ", counted(ranges_, "launch")));
  }

  const CounterConfig& used = config();
  std::vector<Values> values(ranges_);
  // Each thread needs a host object of its own, which costs as much as two ranges.
  const std::size_t threads = std::min(most_threads, (ranges_ + 1) / 2);
  for_each_in_parallel(threads, [&](std::size_t first) {
    MetricHost host(used.chip);
    for (std::size_t range = first; range < ranges_; range += threads)
      values[range] = {used.names, host.evaluate(image_, range, *used.names)};
  });
  return values;
}

void RangeCounters::abandon() noexcept {
  log_failure([this] { close_range(); });
  if (in_pass_) log_failure([this] { stop_pass(); });
  if (profiler_ == nullptr) return;
  if (passes_run_ > 0 && passes_run_ < fewest_passes_of_a_profiler) fewest_passes_of_a_profiler = passes_run_;
  CUPTI_PARAMS(CUpti_RangeProfiler_Disable_Params, params, pRangeProfilerObject);
  params.pRangeProfilerObject = std::exchange(profiler_, nullptr);
  log_failure([&params] { CUPTI_CALL(cuptiRangeProfilerDisable, &params); });
}

void RangeCounters::release() noexcept {
  abandon();
  image_ = {};
  gpu_lock_.release();
}

}  // namespace warpgauge
