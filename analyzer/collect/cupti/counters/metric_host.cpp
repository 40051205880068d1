#include "collect/cupti/counters/metric_host.hpp"

#include <array>
#include <mutex>

#include "base/parallel.hpp"
#include "collect/cupti/api/device_info.hpp"

namespace warpgauge {

namespace {

// CUPTI 12.6 answers questions about a counter only if they name one of its suffixes.
std::string with_a_suffix(const std::string& base_name, CUpti_MetricType type) {
  if (type == CUPTI_METRIC_TYPE_COUNTER) return base_name + ".sum";
  return base_name + (type == CUPTI_METRIC_TYPE_RATIO ? ".ratio" : ".avg.pct_of_peak_sustained_elapsed");
}

// L1's counters, the schedulers', the throughputs, the SM's, and the rest.
Strings by_unit(Strings counters) {
  const auto place = [](const std::string& name) {
    if (has_text(name, "throughput")) return 2;
    return name.starts_with("l1tex__") ? 0 : name.starts_with("smsp__") ? 1 : name.starts_with("sm__") ? 3 : 4;
  };
  std::stable_sort(counters.begin(), counters.end(), [&](const auto& a, const auto& b) { return place(a) < place(b); });
  return counters;
}

}  // namespace

std::vector<const char*> c_strings(const Strings& strings) {
  std::vector<const char*> pointers;
  pointers.reserve(strings.size());
  for (const auto& text : strings) pointers.push_back(text.c_str());
  return pointers;
}

DeviceInfo describe_device(int ordinal, const Strings& counters, MetricHost::Use use) {
  DeviceInfo info = read_device_info(ordinal);
  log_failure([&] {
    if (info.chip.empty()) return;
    // Kept, since a process may have many sessions.
    static auto& mutex = *new std::mutex;
    static auto& hosts = *new std::map<std::pair<std::string, MetricHost::Use>, MetricHost>;
    const std::lock_guard lock(mutex);
    const MetricHost& host = hosts.try_emplace({info.chip, use}, info.chip, use).first->second;
    std::copy_if(counters.begin(), counters.end(), std::back_inserter(info.absent_counters),
                 [&host](const std::string& counter) { return !host.has(counter); });
  });
  return info;
}

MetricHost::MetricHost(std::string chip, Use use) : chip_(std::move(chip)) {
  load_counter_libraries();
  CUPTI_PARAMS(CUpti_Profiler_Host_Initialize_Params, params, pHostObject);
  params.profilerType = use == Use::ranges ? CUPTI_PROFILER_TYPE_RANGE_PROFILER : CUPTI_PROFILER_TYPE_PM_SAMPLING;
  params.pChipName = chip_.c_str();
  CUPTI_CALL(cuptiProfilerHostInitialize, &params);
  object_ = params.pHostObject;
}

MetricHost::~MetricHost() {
  CUPTI_PARAMS(CUpti_Profiler_Host_Deinitialize_Params, params, pHostObject);
  params.pHostObject = object_;
  log_failure([&params] { CUPTI_CALL(cuptiProfilerHostDeinitialize, &params); });
}

Strings MetricHost::chips() {
  load_counter_libraries();
  CUPTI_PARAMS(CUpti_Profiler_Host_GetSupportedChips_Params, params, ppChipNames);
  CUPTI_CALL(cuptiProfilerHostGetSupportedChips, &params);
  return {params.ppChipNames, params.ppChipNames + params.numChips};
}

const std::map<std::string, CUpti_MetricType>& MetricHost::types() const {
  if (!types_.empty()) return types_;
  for (const auto type : {CUPTI_METRIC_TYPE_COUNTER, CUPTI_METRIC_TYPE_RATIO, CUPTI_METRIC_TYPE_THROUGHPUT}) {
    CUPTI_PARAMS(CUpti_Profiler_Host_GetBaseMetrics_Params, params, numMetrics);
    params.pHostObject = object_;
    params.metricType = type;
    CUPTI_CALL(cuptiProfilerHostGetBaseMetrics, &params);
    for (const char* name : std::span(params.ppMetricNames, params.numMetrics)) types_.emplace(name, type);
  }
  return types_;
}

const Strings& MetricHost::suffixes(const std::string& base_name, CUpti_MetricType type) const {
  Strings& known = suffixes_[base_name];
  if (!known.empty()) return known;
  CUPTI_PARAMS(CUpti_Profiler_Host_GetSubMetrics_Params, params, ppSubMetrics);
  params.pHostObject = object_;
  params.metricType = type;
  params.pMetricName = base_name.c_str();
  if (CUPTI_TRY(cuptiProfilerHostGetSubMetrics, &params) != CUPTI_SUCCESS) {
    const std::string name = with_a_suffix(base_name, type);
    params.pMetricName = name.c_str();
    CUPTI_CALL(cuptiProfilerHostGetSubMetrics, &params);
  }
  known.assign(params.ppSubMetrics, params.ppSubMetrics + params.numOfSubmetrics);
  return known;
}

bool MetricHost::has(const std::string& counter) const {
  const std::size_t dot = counter.find('.', counter.find("__"));
  const auto found = types().find(counter.substr(0, dot));
  return dot != std::string::npos && found != types().end() &&
         contains(suffixes(found->first, found->second), counter.substr(dot));
}

Strings MetricHost::base_names() const { return keys_of(types()); }

std::optional<ChipCounters::Description> MetricHost::describe(const std::string& base_name) const {
  const auto found = types().find(base_name);
  if (found == types().end()) return std::nullopt;
  CUPTI_PARAMS(CUpti_Profiler_Host_GetMetricProperties_Params, params, metricType);
  params.pHostObject = object_;
  params.pMetricName = base_name.c_str();
  if (CUPTI_TRY(cuptiProfilerHostGetMetricProperties, &params) != CUPTI_SUCCESS) {
    const std::string name = with_a_suffix(base_name, found->second);
    params.pMetricName = name.c_str();
    CUPTI_CALL(cuptiProfilerHostGetMetricProperties, &params);
  }
  return Description{params.pDescription != nullptr ? params.pDescription : "",
                     params.pDimUnit != nullptr ? params.pDimUnit : "", suffixes(base_name, found->second)};
}

std::uint32_t MetricHost::passes_for(const Strings& counters) const {
  return passes_of(shortest_config(chip_, counters));
}

// CUPTI fills the passes in the order of the names, and no one order is best for all lists.
std::vector<std::uint8_t> MetricHost::shortest_config(const std::string& chip, const Strings& counters) {
  std::array<std::vector<std::uint8_t>, 2> configs;
  for_each_in_parallel(configs.size(), [&](std::size_t i) {
    configs[i] = MetricHost(chip).build_config(i == 0 ? counters : by_unit(counters));
  });
  return configs[passes_of(configs[1]) < passes_of(configs[0]) ? 1 : 0];
}

std::vector<std::uint8_t> MetricHost::build_config(const Strings& counters) {
  auto names = c_strings(counters);
  CUPTI_PARAMS(CUpti_Profiler_Host_ConfigAddMetrics_Params, add, numMetrics);
  add.pHostObject = object_;
  add.ppMetricNames = names.data();
  add.numMetrics = names.size();
  CUPTI_CALL(cuptiProfilerHostConfigAddMetrics, &add);

  CUPTI_PARAMS(CUpti_Profiler_Host_GetConfigImageSize_Params, size, configImageSize);
  size.pHostObject = object_;
  CUPTI_CALL(cuptiProfilerHostGetConfigImageSize, &size);
  std::vector<std::uint8_t> config(size.configImageSize);

  CUPTI_PARAMS(CUpti_Profiler_Host_GetConfigImage_Params, get, pConfigImage);
  get.pHostObject = object_;
  get.configImageSize = config.size();
  get.pConfigImage = config.data();
  CUPTI_CALL(cuptiProfilerHostGetConfigImage, &get);
  return config;
}

std::uint32_t MetricHost::passes_of(std::vector<std::uint8_t> config) {
  CUPTI_PARAMS(CUpti_Profiler_Host_GetNumOfPasses_Params, params, numOfPasses);
  params.configImageSize = config.size();
  params.pConfigImage = config.data();
  CUPTI_CALL(cuptiProfilerHostGetNumOfPasses, &params);
  return static_cast<std::uint32_t>(params.numOfPasses);
}

std::vector<double> MetricHost::evaluate(std::span<const std::uint8_t> image, std::size_t range,
                                         const Strings& counters) {
  auto names = c_strings(counters);
  std::vector<double> values(names.size());
  CUPTI_PARAMS(CUpti_Profiler_Host_EvaluateToGpuValues_Params, params, pMetricValues);
  params.pHostObject = object_;
  params.pCounterDataImage = image.data();
  params.counterDataImageSize = image.size();
  params.rangeIndex = range;
  params.ppMetricNames = names.data();
  params.numMetrics = names.size();
  params.pMetricValues = values.data();
  CUPTI_CALL(cuptiProfilerHostEvaluateToGpuValues, &params);
  return values;
}

}  // namespace warpgauge
