#include <cupti_sass_metrics.h>

#include <mutex>
#include <set>

#include "collect/cupti/counters/instruction_profilers.hpp"

namespace warpgauge {
namespace {

// The devices that are configured, and the living contexts of each in which counting has been enabled.
struct Configured {
  std::mutex mutex;
  std::map<int, std::set<CUcontext>> devices;
  std::set<int> spent;  // CUPTI accepts one configuration a device for the life of the process
};

Configured& configured() {
  static auto& instance = *new Configured;
  return instance;
}

CUptiResult enable_in(CUcontext context) {
  CUPTI_PARAMS(CUpti_SassMetricsEnable_Params, params, enableLazyPatching);
  params.ctx = context;
  params.enableLazyPatching = 1;
  return CUPTI_TRY(cuptiSassMetricsEnable, &params);
}

// The caller holds the mutex.
void unconfigure(int device) {
  CUPTI_PARAMS(CUpti_SassMetricsUnsetConfig_Params, params, deviceIndex);
  params.deviceIndex = static_cast<std::uint32_t>(device);
  CUPTI_TRY(cuptiSassMetricsUnsetConfig, &params);
  configured().devices.erase(device);
  configured().spent.insert(device);
}

class SassCounter final : public InstructionProfiler {
 public:
  SassCounter(CudaDevice& device, Modules& modules, DeviceInfo info, const Request& request)
      : device_(device),
        modules_(modules),
        info_(std::move(info)),
        wanted_(request.instruction_counters),
        alone_(request.task == Task::single_pass) {}

  [[nodiscard]] bool available() const override { return true; }

  // It stays enabled from one kernel to the next: enabled anew with nothing in between, it returns no records.
  void begin(const Kernel& /*kernel*/) override {
    if (enabled_ && holds_counts_) take_counts();  // of the program's other launches, or of a replay that failed
    holds_counts_ = true;
    if (enabled_) return;
    configure();
    device_.synchronize();
    check(enable_in(device_.context()), "cuptiSassMetricsEnable");
    device_.set_observed(enabled_ = true);
  }

  InstructionTable end() override {
    TableBuilder counts = take_counts();
    holds_counts_ = false;
    return counts.finish(modules_);
  }

  void close() noexcept override {
    holds_counts_ = true;
    if (!alone_) release();
  }

  void release() noexcept override {
    if (!std::exchange(enabled_, false)) return;
    device_.set_observed(false);
    CUPTI_PARAMS(CUpti_SassMetricsDisable_Params, params, numOfDroppedRecords);
    params.ctx = device_.context();
    log_failure([&params] { CUPTI_CALL(cuptiSassMetricsDisable, &params); });
  }

 private:
  TableBuilder take_counts() {
    CUPTI_PARAMS(CUpti_SassMetricsGetDataProperties_Params, size, numOfInstances);
    size.ctx = device_.context();
    CUPTI_CALL(cuptiSassMetricsGetDataProperties, &size);
    std::vector<CUpti_SassMetrics_Data> records(size.numOfPatchedInstructionRecords);
    std::vector<CUpti_SassMetrics_InstanceValue> values(records.size() * size.numOfInstances);
    for (std::size_t i = 0; i < records.size(); ++i) {
      records[i].structSize = sizeof records[i];
      records[i].pInstanceValues = &values[i * size.numOfInstances];
    }
    CUPTI_PARAMS(CUpti_SassMetricsFlushData_Params, flush, numOfInstances);
    flush.ctx = device_.context();
    flush.numOfPatchedInstructionRecords = records.size();
    flush.numOfInstances = size.numOfInstances;
    flush.pMetricsData = records.data();
    if (!records.empty()) CUPTI_CALL(cuptiSassMetricsFlushData, &flush);

    TableBuilder builder(columns_);
    for (const auto& record : records) {
      for (const auto& instance : std::span(record.pInstanceValues, size.numOfInstances)) {
        const auto column = column_of_.find(instance.metricId);
        if (instance.value == 0 || column == column_of_.end() || record.functionName == nullptr) continue;
        builder.add(record.functionName, record.cubinCrc, record.pcOffset, column->second, instance.value);
      }
    }
    return builder;
  }

  void configure() {
    const std::lock_guard lock(configured().mutex);
    auto& devices = configured().devices;
    if (!columns_.empty() && devices.contains(info_.ordinal) && devices[info_.ordinal].contains(device_.context()))
      return;
    if (configured().spent.contains(info_.ordinal)) {
      throw Skip({ProblemCode::no_instruction_counts,
                  "No instruction counts: CUPTI could not clean up after a context that it had counted in.",
                  "Skip the earlier launches with -s, or use --replay-mode application."});
    }
    std::vector<CUpti_SassMetrics_Config> configs;
    Strings columns;
    for (const auto& name : wanted_) {
      CUPTI_PARAMS(CUpti_SassMetrics_GetProperties_Params, params, metric);
      params.pChipName = info_.chip.c_str();
      params.pMetricName = name.c_str();
      if (CUPTI_TRY(cuptiSassMetricsGetProperties, &params) != CUPTI_SUCCESS) continue;
      configs.push_back({params.metric.metricId, CUPTI_SASS_METRICS_OUTPUT_GRANULARITY_GPU});
      column_of_[params.metric.metricId] = columns.size();
      columns.push_back(name);
    }
    if (configs.empty()) throw DeviceError("CUPTI offers no SASS metrics here");

    if (!devices.contains(info_.ordinal)) {
      CUPTI_PARAMS(CUpti_SassMetricsSetConfig_Params, params, deviceIndex);
      params.numOfMetricConfig = configs.size();
      params.pConfigs = configs.data();
      params.deviceIndex = static_cast<std::uint32_t>(info_.ordinal);
      CUPTI_CALL(cuptiSassMetricsSetConfig, &params);
    }
    devices[info_.ordinal].insert(device_.context());
    columns_ = columns;
  }

  CudaDevice& device_;
  Modules& modules_;
  DeviceInfo info_;
  Strings wanted_, columns_;
  std::map<std::uint64_t, std::size_t> column_of_;
  bool alone_;
  bool enabled_ = false, holds_counts_ = false;
};

}  // namespace

bool has_counted_instructions() {
  const std::lock_guard lock(configured().mutex);
  return !configured().devices.empty() || !configured().spent.empty();
}

// CUPTI sees a context end only while counting is enabled, and only then lets go of the buffers that it has there.
void end_sass_counting_in(CUcontext context) noexcept {
  log_failure([context] {
    const std::lock_guard lock(configured().mutex);
    for (auto& [device, contexts] : configured().devices) {
      if (contexts.erase(context) == 0) continue;
      if (enable_in(context) != CUPTI_SUCCESS) unconfigure(device);
      return;
    }
  });
}

void end_sass_counting() noexcept {
  log_failure([] {
    const std::lock_guard lock(configured().mutex);
    for (const auto& [device, contexts] : std::map(configured().devices)) {
      if (!contexts.empty()) unconfigure(device);
    }
  });
}

std::unique_ptr<InstructionProfiler> make_sass_counter(CudaDevice& device, Modules& modules, const DeviceInfo& info,
                                                       const Request& request) {
  return std::make_unique<SassCounter>(device, modules, info, request);
}

}  // namespace warpgauge
