// CUPTI's SASS metrics and PC sampling. Both give one record a kernel, at its first instruction.

#include <cupti_pcsampling.h>
#include <cupti_sass_metrics.h>

#include <cstring>
#include <map>
#include <set>

#include "machine.hpp"

namespace stand_in {
namespace {

using Records = std::map<const CUfunc_st*, std::uint64_t>;
constexpr std::uint32_t samples_a_run = 3000;

struct Sass {
  bool configured = false, ever_configured = false;
  bool enabled = false, ever_enabled = false, deaf = false;
  bool holds_dead_context = false, has_buffers = false;
  unsigned passes_at_disabling = 0;
  Records records;
};

struct Sampler {
  bool enabled = false, started = false;
  std::set<const CUfunc_st*> foreign;  // they first ran while it was disabled
  std::set<const CUfunc_st*> seen;
  Records records;
};

}  // namespace

bool instructions_were_counted() { return the<Sass>().ever_enabled; }

void profile_instructions(const CUfunc_st& kernel, std::uint64_t loaded) {
  if (the<Sass>().enabled && !the<Sass>().deaf) the<Sass>().records[&kernel] += loaded;
  auto& sampler = the<Sampler>();
  if (sampler.seen.insert(&kernel).second && !sampler.enabled) sampler.foreign.insert(&kernel);
  if (sampler.started && counter_passes_run() == 0 && !sampler.foreign.contains(&kernel))
    sampler.records[&kernel] += samples_a_run;
}

void profilers_lose_context(CUcontext /*context*/) {
  auto& sass = the<Sass>();
  sass.holds_dead_context = sass.has_buffers && sass.configured && !sass.enabled;
  sass.has_buffers = sass.enabled = false;
}

void profilers_forget(const CUfunc_st& kernel) {
  auto& sampler = the<Sampler>();
  sampler.seen.erase(&kernel);
  sampler.foreign.erase(&kernel);
  sampler.records.erase(&kernel);
  the<Sass>().records.erase(&kernel);
}

}  // namespace stand_in

using namespace stand_in;

CUptiResult cuptiSassMetricsGetProperties(CUpti_SassMetrics_GetProperties_Params* params) {
  CUPTI_ENTRY;
  params->metric.metricId = std::string_view(params->pMetricName) == "smsp__sass_inst_executed" ? 1 : 2;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiSassMetricsSetConfig(CUpti_SassMetricsSetConfig_Params* /*params*/) {
  CUPTI_ENTRY;
  if (the<Sass>().ever_configured) return CUPTI_ERROR_INVALID_OPERATION;
  the<Sass>().configured = the<Sass>().ever_configured = true;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiSassMetricsUnsetConfig(CUpti_SassMetricsUnsetConfig_Params* /*params*/) {
  CUPTI_ENTRY;
  the<Sass>().configured = the<Sass>().holds_dead_context = false;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiSassMetricsEnable(CUpti_SassMetricsEnable_Params* /*params*/) {
  CUPTI_ENTRY;
  auto& sass = the<Sass>();
  if (sass.holds_dead_context) crash("SASS metrics used the buffers of a context that has ended");
  if (!sass.configured) return CUPTI_ERROR_INVALID_OPERATION;
  sass.deaf = sass.ever_enabled && sass.passes_at_disabling == counter_passes_run();
  sass.enabled = sass.ever_enabled = sass.has_buffers = true;
  sass.records.clear();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiSassMetricsDisable(CUpti_SassMetricsDisable_Params* /*params*/) {
  CUPTI_ENTRY;
  the<Sass>().enabled = false;
  the<Sass>().passes_at_disabling = counter_passes_run();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiSassMetricsGetDataProperties(CUpti_SassMetricsGetDataProperties_Params* params) {
  CUPTI_ENTRY;
  params->numOfPatchedInstructionRecords = the<Sass>().records.size();
  params->numOfInstances = 1;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiSassMetricsFlushData(CUpti_SassMetricsFlushData_Params* params) {
  CUPTI_ENTRY;
  CUpti_SassMetrics_Data* record = params->pMetricsData;
  for (const auto& [kernel, count] : the<Sass>().records) {
    record->functionName = kernel->name.c_str();
    record->pInstanceValues->metricId = 1;
    (record++)->pInstanceValues->value = count;
  }
  the<Sass>().records.clear();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCubinCrc(CUpti_GetCubinCrcParams* /*params*/) {
  CUPTI_ENTRY;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPCSamplingEnable(CUpti_PCSamplingEnableParams* /*params*/) {
  CUPTI_ENTRY;
  the<Sampler>().enabled = true;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPCSamplingDisable(CUpti_PCSamplingDisableParams* /*params*/) {
  CUPTI_ENTRY;
  the<Sampler>().enabled = the<Sampler>().started = false;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPCSamplingGetNumStallReasons(CUpti_PCSamplingGetNumStallReasonsParams* params) {
  CUPTI_ENTRY;
  *params->numStallReasons = 1;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPCSamplingGetStallReasons(CUpti_PCSamplingGetStallReasonsParams* params) {
  CUPTI_ENTRY;
  std::strncpy(params->stallReasons[0], "smsp__pcsamp_warps_issue_stalled_wait", CUPTI_STALL_REASON_STRING_SIZE);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPCSamplingSetConfigurationAttribute(CUpti_PCSamplingConfigurationInfoParams* /*params*/) {
  CUPTI_ENTRY;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPCSamplingStart(CUpti_PCSamplingStartParams* /*params*/) {
  CUPTI_ENTRY;
  the<Sampler>().started = true;
  the<Sampler>().records.clear();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPCSamplingStop(CUpti_PCSamplingStopParams* /*params*/) {
  CUPTI_ENTRY;
  the<Sampler>().started = false;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPCSamplingGetData(CUpti_PCSamplingGetDataParams* params) {
  CUPTI_ENTRY;
  auto& data = *static_cast<CUpti_PCSamplingData*>(params->pcSamplingData);
  for (const auto& [kernel, samples] : the<Sampler>().records) {
    CUpti_PCSamplingPCData& pc = data.pPcData[data.totalNumPcs++];
    pc.functionName = const_cast<char*>(kernel->name.c_str());
    pc.stallReasonCount = 1;
    *pc.stallReason = {0, static_cast<std::uint32_t>(samples)};
  }
  the<Sampler>().records.clear();
  return CUPTI_SUCCESS;
}
