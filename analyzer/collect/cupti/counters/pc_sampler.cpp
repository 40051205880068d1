#include <cupti_pcsampling.h>

#include <array>
#include <cmath>
#include <mutex>
#include <set>

#include "collect/cupti/counters/instruction_profilers.hpp"
#include "collect/cupti/counters/range_counters.hpp"

namespace warpgauge {
namespace {

constexpr std::size_t buffered_pcs = 4096;
constexpr std::size_t hardware_buffer_bytes = std::size_t{64} << 20U;

// The period is 2^n cycles. It aims at a thousand samples an SM: a long kernel would overflow the buffer.
std::uint32_t period_for(const Launch& launch, double cycles_per_ns) {
  constexpr double unknown_duration_period = 10;
  if (launch.timings.empty()) return static_cast<std::uint32_t>(unknown_duration_period);
  return static_cast<std::uint32_t>(std::clamp(std::log2(launch.timings.back() * cycles_per_ns / 1000 + 1), 7.0, 28.0));
}

struct Enabled {
  std::mutex mutex;
  std::set<CUcontext> contexts;
};

Enabled& enabled() {
  static auto& instance = *new Enabled;
  return instance;
}

class SampleBuffer {
 public:
  explicit SampleBuffer(std::size_t reasons) : pcs_(buffered_pcs), reasons_(buffered_pcs * reasons) {
    for (std::size_t i = 0; i < pcs_.size(); ++i) {
      pcs_[i].size = sizeof pcs_[i];
      pcs_[i].stallReason = &reasons_[i * reasons];
    }
    data.size = sizeof data;
    data.collectNumPcs = pcs_.size();
    data.pPcData = pcs_.data();
  }

  CUpti_PCSamplingData data{};

 private:
  std::vector<CUpti_PCSamplingPCData> pcs_;
  std::vector<CUpti_PCSamplingStallReason> reasons_;
};

class PcSampler final : public InstructionProfiler {
 public:
  PcSampler(CudaDevice& device, Modules& modules, double cycles_per_ns, bool alone)
      : device_(device), modules_(modules), cycles_per_ns_(cycles_per_ns), alone_(alone) {}

  [[nodiscard]] bool available() const override {
    const std::lock_guard lock(enabled().mutex);
    return !RangeCounters::ever_started() && enabled().contexts.contains(device_.context());
  }

  void begin(const Kernel& kernel) override {
    if (started_) release();  // the previous kernel failed
    device_.synchronize();
    enable_sampling(device_.context());
    in_use_ = true;
    if (reasons_.empty()) read_reasons();
    // Configuring takes 0.1 s, so a period within a factor of four is kept.
    const std::uint32_t period = period_for(kernel.record, cycles_per_ns_);
    if (period + 2 < period_ || period > period_ + 2) configure(period);
    SAMPLING_PARAMS(CUpti_PCSamplingStartParams, start, ctx, device_.context());
    CUPTI_CALL(cuptiPCSamplingStart, &start);
    device_.set_observed(started_ = true);
  }

  InstructionTable end() override {
    SAMPLING_PARAMS(CUpti_PCSamplingStopParams, stop, ctx, device_.context());
    const CUptiResult stopped = CUPTI_TRY(cuptiPCSamplingStop, &stop);
    // An unknown error from this call is the only sign that another client holds the hardware.
    if (stopped == CUPTI_ERROR_UNKNOWN)
      check(CUPTI_ERROR_HARDWARE_BUSY, "cuptiPCSamplingStop: an unknown error; most likely");
    check(stopped, "cuptiPCSamplingStop");
    device_.set_observed(started_ = false);
    TableBuilder builder(columns_);
    std::uint64_t dropped = 0;
    SampleBuffer taken(reasons_.size());  // the manual wants it apart from the configured one
    do {
      SAMPLING_PARAMS(CUpti_PCSamplingGetDataParams, get, pcSamplingData, device_.context());
      get.pcSamplingData = &taken.data;
      taken.data.totalNumPcs = 0;
      taken.data.droppedSamples = 0;
      CUPTI_CALL(cuptiPCSamplingGetData, &get);
      dropped += taken.data.droppedSamples;
      for (std::size_t i = 0; i < taken.data.totalNumPcs; ++i) add(builder, taken.data.pPcData[i]);
    } while (taken.data.totalNumPcs > 0);
    InstructionTable table = builder.finish(modules_);
    table.dropped = dropped;
    return table;
  }

  // Left enabled, it makes the Range Profiler fail.
  void close() noexcept override {
    if (!alone_ || started_) release();
    if (!alone_) disable_sampling(nullptr);
  }

  // Only disabling gives the hardware back.
  void release() noexcept override {
    if (!std::exchange(in_use_, false)) return;
    device_.set_observed(started_ = false);
    period_ = 0;
    disable_sampling(device_.context());
    if (alone_) log_failure([this] { enable_sampling(device_.context()); });
  }

 private:
  void read_reasons() {
    std::size_t count = 0;
    SAMPLING_PARAMS(CUpti_PCSamplingGetNumStallReasonsParams, how_many, numStallReasons, device_.context());
    how_many.numStallReasons = &count;
    CUPTI_CALL(cuptiPCSamplingGetNumStallReasons, &how_many);
    std::vector<std::uint32_t> indices(count);
    std::vector<std::array<char, CUPTI_STALL_REASON_STRING_SIZE>> names(count);
    std::vector<char*> pointers;
    pointers.reserve(count);
    for (auto& name : names) pointers.push_back(name.data());
    SAMPLING_PARAMS(CUpti_PCSamplingGetStallReasonsParams, which, stallReasons, device_.context());
    which.numStallReasons = count;
    which.stallReasonIndex = indices.data();
    which.stallReasons = pointers.data();
    CUPTI_CALL(cuptiPCSamplingGetStallReasons, &which);

    // The list also has totals, and for each reason a subset of its samples.
    constexpr std::string_view marker = "_stalled_";
    for (std::size_t i = 0; i < count; ++i) {
      const std::string_view name = pointers[i];
      if (!has_text(name, marker) || name.ends_with("_not_issued")) continue;
      column_of_[indices[i]] = columns_.size();
      columns_.emplace_back(name.substr(name.find(marker) + marker.size()));
    }
    reasons_ = indices;
  }

  void configure(std::uint32_t period) {
    if (!configured_) configured_ = std::make_unique<SampleBuffer>(reasons_.size());
    std::vector<CUpti_PCSamplingConfigurationInfo> settings;
    const auto set = [&settings](CUpti_PCSamplingConfigurationAttributeType type) -> auto& {
      settings.emplace_back().attributeType = type;
      return settings.back().attributeData;
    };
    set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_PERIOD).samplingPeriodData = {period};
    set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_STALL_REASON).stallReasonData = {reasons_.size(), reasons_.data()};
    set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_DATA_BUFFER).samplingDataBufferData = {&configured_->data};
    set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_COLLECTION_MODE).collectionModeData = {
        CUPTI_PC_SAMPLING_COLLECTION_MODE_KERNEL_SERIALIZED};
    set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_ENABLE_START_STOP_CONTROL).enableStartStopControlData = {1};
    set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_HARDWARE_BUFFER_SIZE).hardwareBufferSizeData = {
        hardware_buffer_bytes};
    // Disabling waits for CUPTI's worker, which by default sleeps 100 ms at a time.
    set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_WORKER_THREAD_PERIODIC_SLEEP_SPAN)
        .workerThreadPeriodicSleepSpanData = {2};
    SAMPLING_PARAMS(CUpti_PCSamplingConfigurationInfoParams, params, pPCSamplingConfigurationInfo, device_.context());
    params.numAttributes = settings.size();
    params.pPCSamplingConfigurationInfo = settings.data();
    CUPTI_CALL(cuptiPCSamplingSetConfigurationAttribute, &params);
    period_ = period;
  }

  void add(TableBuilder& builder, const CUpti_PCSamplingPCData& pc) const {
    for (std::size_t i = 0; i < pc.stallReasonCount && pc.functionName != nullptr; ++i) {
      const std::uint32_t reason = pc.stallReason[i].pcSamplingStallReasonIndex;
      if (const auto column = column_of_.find(reason); column != column_of_.end()) {
        builder.add(pc.functionName, pc.cubinCrc, pc.pcOffset, column->second, pc.stallReason[i].samples);
      }
    }
  }

  CudaDevice& device_;
  Modules& modules_;
  double cycles_per_ns_;
  bool alone_;
  bool in_use_ = false, started_ = false;
  std::uint32_t period_ = 0;
  std::vector<std::uint32_t> reasons_;
  Strings columns_;
  std::map<std::uint32_t, std::size_t> column_of_;
  std::unique_ptr<SampleBuffer> configured_;
};

}  // namespace

void enable_sampling(CUcontext context) {
  load_counter_libraries();
  const std::lock_guard lock(enabled().mutex);
  if (enabled().contexts.contains(context)) return;
  SAMPLING_PARAMS(CUpti_PCSamplingEnableParams, enable, ctx, context);
  CUPTI_CALL(cuptiPCSamplingEnable, &enable);
  enabled().contexts.insert(context);
}

void disable_sampling(CUcontext only_in) noexcept {
  log_failure([only_in] {
    const std::lock_guard lock(enabled().mutex);
    std::erase_if(enabled().contexts, [only_in](CUcontext context) {
      if (only_in != nullptr && context != only_in) return false;
      SAMPLING_PARAMS(CUpti_PCSamplingDisableParams, disable, ctx, context);
      CUPTI_TRY(cuptiPCSamplingDisable, &disable);
      return true;
    });
  });
}

std::unique_ptr<InstructionProfiler> make_pc_sampler(CudaDevice& device, Modules& modules, const DeviceInfo& info,
                                                     bool alone) {
  return std::make_unique<PcSampler>(device, modules,
                                     info.facts.find("device__attribute_clock_rate").value_or(1e6) / 1e6, alone);
}

}  // namespace warpgauge
