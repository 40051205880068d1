#include "collect/cupti/tracing/pm_sampler.hpp"

#include <cmath>
#include <thread>

#include "base/parallel.hpp"
#include "collect/cupti/api/device_info.hpp"
#include "collect/selection/nvtx_ranges.hpp"

namespace warpgauge {
namespace {

// A sample takes about 10 KB of the buffer, 40 KB of an image, and 50 to 120 us to read, depending on the host. At an
// interval that leaves no time for that, samples are only gathered, and read once sampling has stopped.
constexpr std::uint64_t shortest_readable_interval_ns = 100000;
constexpr std::uint64_t first_interval_ns = 5000;
// Nothing is sampled while these are read, so they are fewer than an interval that the user chose gives.
constexpr std::uint64_t first_samples = 6000;
// Their image takes 0.3 s to make, so it is made before sampling starts, with room for a reader that wakes late.
constexpr std::uint64_t first_room = 7000;
constexpr std::uint64_t most_gathered = 10000;
constexpr std::size_t gathering_buffer_bytes = std::size_t{256} << 20U;
constexpr std::uint64_t lasting_interval_ns = 250000;
constexpr std::uint64_t most_samples_an_interval = 100000;
constexpr std::size_t lasting_buffer_bytes = std::size_t{96} << 20U;
// With more unread, the reader will not catch up before the buffer overflows.
constexpr std::uint64_t most_unread = 2000;
constexpr std::uint64_t reading_period_ns = 50000000;
constexpr std::uint64_t growth = 8;
constexpr std::size_t evaluators = 4;

}  // namespace

PmSampler::PmSampler(const DeviceInfo& device, Strings counters, std::uint64_t interval_ns, Reporter& reporter)
    : reporter_(reporter),
      gpu_lock_(gpu_lock_file(device.uuid)),
      chip_(device.chip),
      pattern_{static_cast<std::uint32_t>(device.ordinal), std::move(counters)},
      interval_ns_(interval_ns == 0 ? first_interval_ns : interval_ns),
      grows_(interval_ns == 0),
      has_timer_(device.compute_capability != "7.5" && device.compute_capability != "8.0") {
  attempt([this] { enable(); });
}

// The caller holds the mutex.
template <class Step>
void PmSampler::attempt(Step step) {
  try {
    step();
  } catch (const std::runtime_error& error) {
    reporter_.send(message::Trouble{problem_from(error, "Counters could not be sampled")});
    release();
  }
}

void PmSampler::enable() {
  if (chip_.empty()) start_profiler();
  if (pattern_.counters.empty()) throw DeviceError("this GPU has none of the counters that were asked for");
  config_ = MetricHost(chip_, MetricHost::Use::sampling).build_config(pattern_.counters);
  if (const std::uint32_t passes = MetricHost::passes_of(config_); passes != 1)
    throw DeviceError(concat("the sampled metrics must fit one pass, and take ", passes));
  gpu_lock_.acquire([this] { reporter_.send(message::Notice{waiting_for_gpu_lock}); });
  open();
  size_image(usual_room());
  for (std::size_t i = 0; i < evaluators; ++i)
    evaluators_.push_back(std::make_unique<MetricHost>(chip_, MetricHost::Use::sampling));
}

bool PmSampler::only_gathers() const { return interval_ns_ < shortest_readable_interval_ns; }

std::uint64_t PmSampler::samples_since(std::uint64_t time) const {
  return (std::max(host_time(), time) - time) / interval_ns_;
}

// An object keeps its first interval, whatever it is configured for later.
void PmSampler::open() {
  debug_log("sampling counters every ", interval_ns_, " ns");
  CUPTI_PARAMS(CUpti_PmSampling_Enable_Params, enabling, pPmSamplingObject);
  enabling.deviceIndex = pattern_.device;
  CUPTI_CALL(cuptiPmSamplingEnable, &enabling);
  object_ = enabling.pPmSamplingObject;

  CUPTI_PARAMS(CUpti_PmSampling_SetConfig_Params, params, triggerMode);
  params.pPmSamplingObject = object_;
  params.configSize = config_.size();
  params.pConfig = config_.data();
  params.hardwareBufferSize = only_gathers() ? gathering_buffer_bytes : lasting_buffer_bytes;
  // Chips without the timer count cycles of about a nanosecond. Each sample has its own times in any case.
  params.samplingInterval = interval_ns_;
  params.triggerMode = has_timer_ ? CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_TIME_INTERVAL
                                  : CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_SYSCLK_INTERVAL;
  CUPTI_CALL(cuptiPmSamplingSetConfig, &params);
}

std::uint64_t PmSampler::usual_room() const {
  if (only_gathers()) return grows_ ? first_room : 1;
  return 3 * reading_period_ns / interval_ns_;
}

void PmSampler::size_image(std::uint64_t samples) {
  constexpr std::uint64_t spare = 64;
  auto names = c_strings(pattern_.counters);
  CUPTI_PARAMS(CUpti_PmSampling_GetCounterDataSize_Params, size, counterDataSize);
  size.pPmSamplingObject = object_;
  size.pMetricNames = names.data();
  size.numMetrics = names.size();
  size.maxSamples = static_cast<std::uint32_t>(samples + spare);
  CUPTI_CALL(cuptiPmSamplingGetCounterDataSize, &size);
  image_ = std::vector<std::uint8_t>();  // never two at once
  image_.resize(size.counterDataSize);
  image_samples_ = samples;
  clear_image();
}

void PmSampler::clear_image() {
  CUPTI_PARAMS(CUpti_PmSampling_CounterDataImage_Initialize_Params, init, pCounterData);
  init.pPmSamplingObject = object_;
  init.counterDataSize = image_.size();
  init.pCounterData = image_.data();
  CUPTI_CALL(cuptiPmSamplingCounterDataImageInitialize, &init);
}

void PmSampler::set_running(bool on) {
  if (std::exchange(running_, on) == on) return;
  if (on) {
    CUPTI_PARAMS(CUpti_PmSampling_Start_Params, params, pPmSamplingObject);
    params.pPmSamplingObject = object_;
    read_until_ = running_since_ = host_time();
    CUPTI_CALL(cuptiPmSamplingStart, &params);
  } else {
    CUPTI_PARAMS(CUpti_PmSampling_Stop_Params, params, pPmSamplingObject);
    params.pPmSamplingObject = object_;
    CUPTI_CALL(cuptiPmSamplingStop, &params);
  }
}

bool PmSampler::start() {
  if (started_) return false;
  const std::lock_guard lock(mutex_);
  if (started_.exchange(true) || object_ == nullptr) return false;
  attempt([this] { set_running(true); });
  return running_;
}

// What does not fit the image is lost. Clearing it is slow, so that is done after a reading, and not between counting
// the samples and decoding them. While a new one is made, up to half of its room fills.
void PmSampler::read() {
  const std::uint64_t unread = samples_since(read_until_);
  if (unread + (running_ ? unread / 4 : 0) > image_samples_)
    size_image(std::min(unread * (running_ ? 3 : 1), 2 * most_gathered));
  read_until_ = host_time();
  CUPTI_PARAMS(CUpti_PmSampling_DecodeData_Params, decode, overflow);
  decode.pPmSamplingObject = object_;
  decode.pCounterDataImage = image_.data();
  decode.counterDataImageSize = image_.size();
  const CUptiResult result = CUPTI_TRY(cuptiPmSamplingDecodeData, &decode);
  if (decode.overflow == 0) check(result, "cuptiPmSamplingDecodeData");
  CUPTI_PARAMS(CUpti_PmSampling_GetCounterDataInfo_Params, info, numCompletedSamples);
  info.pCounterDataImage = image_.data();
  info.counterDataImageSize = image_.size();
  CUPTI_CALL(cuptiPmSamplingGetCounterDataInfo, &info);

  std::vector<std::vector<double>> values(info.numCompletedSamples);
  for_each_in_parallel(evaluators, [&](std::size_t share) {
    for (std::size_t i = share; i < values.size(); i += evaluators)
      values[i] = evaluators_[share]->evaluate(image_, i, pattern_.counters);
  });
  message::TracePart part;
  Samples& samples = part.trace.samples.emplace_back(pattern_);
  for (std::size_t i = 0; i < values.size(); ++i) {
    CUPTI_PARAMS(CUpti_PmSampling_CounterData_GetSampleInfo_Params, times, endTimestamp);
    times.pPmSamplingObject = object_;
    times.pCounterDataImage = image_.data();
    times.counterDataImageSize = image_.size();
    times.sampleIndex = i;
    CUPTI_CALL(cuptiPmSamplingCounterDataGetSampleInfo, &times);
    // The first after a start has no beginning.
    const std::uint64_t start = std::max(times.startTimestamp, last_end_);
    if (times.startTimestamp < running_since_ || times.endTimestamp <= start ||
        !std::all_of(values[i].begin(), values[i].end(), [](double value) { return std::isfinite(value); }))
      continue;
    samples.starts.push_back(start);
    samples.ends.push_back(last_end_ = times.endTimestamp);
    for (const double value : values[i]) samples.values.push_back(static_cast<float>(value));
  }
  debug_log("read ", samples.starts.size(), " samples of about ", unread);
  if (!samples.starts.empty()) reporter_.send(part);
  if (decode.overflow != 0)
    throw Skip({ProblemCode::lost, "Samples came faster than they could be read, so the rest are lost.",
                "Give a longer --interval."});
  if (running_) clear_image();
}

void PmSampler::read_until_finished() {
  while (!finishing_) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    const std::lock_guard lock(mutex_);
    if (!running_) return;
    attempt([this] { keep_up(); });
  }
}

void PmSampler::keep_up() {
  const std::uint64_t gathered = grows_ ? first_samples : most_gathered;
  const std::uint64_t most = only_gathers() ? gathered : most_samples_an_interval;
  const bool is_behind = grows_ && !only_gathers() && samples_since(read_until_) > most_unread;
  if (samples_since(running_since_) < most && !is_behind) {
    if (!only_gathers() && host_time() > read_until_ + reading_period_ns) read();
    return;
  }
  set_running(false);
  read();
  if (!grows_) {
    throw Skip({ProblemCode::lost,
                concat("Sampling stopped after ", most, " samples, which is all that this --interval gives."),
                "Give a longer one, or none."});
  }
  close();
  interval_ns_ = std::max(interval_ns_ * growth, lasting_interval_ns);
  open();
  set_running(true);
  size_image(usual_room());
}

void PmSampler::finish() {
  finishing_ = true;
  const std::lock_guard lock(mutex_);
  attempt([this] {
    if (!running_) return;
    // Stopping drops the sample that is under way, which may hold the last kernels.
    std::this_thread::sleep_for(std::chrono::nanoseconds(interval_ns_));
    set_running(false);
    read();
  });
  release();
}

void PmSampler::close() {
  image_ = std::vector<std::uint8_t>();
  if (object_ == nullptr) return;
  CUPTI_PARAMS(CUpti_PmSampling_Disable_Params, params, pPmSamplingObject);
  params.pPmSamplingObject = std::exchange(object_, nullptr);
  CUPTI_CALL(cuptiPmSamplingDisable, &params);
}

void PmSampler::release() {
  log_failure([this] { set_running(false); });
  log_failure([this] { close(); });
  gpu_lock_.release();
}

}  // namespace warpgauge
