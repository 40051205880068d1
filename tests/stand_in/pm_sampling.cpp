// CUPTI's PM sampling, on the host's clock. Every counter reads the sample's number.

#include <cupti_pmsampling.h>

#include <algorithm>
#include <chrono>
#include <thread>

#include "counter_image.hpp"
#include "machine.hpp"

namespace stand_in {
namespace {

constexpr std::size_t buffer_bytes_a_sample = 10U << 10U;

struct Sampler {
  std::uint64_t interval = 0, capacity = 0;
  std::uint64_t started = 0, stopped = 0;
  std::uint64_t decoded = 0, readings = 0;
  bool overflowed = false;
};

// Outside the mutex, since the program goes on meanwhile.
void spend(std::uint64_t samples, double share_of_decoding) {
  const double microseconds = std::atof(setting("STAND_IN_DECODE_US").c_str()) * share_of_decoding;
  std::this_thread::sleep_for(std::chrono::duration<double, std::micro>(microseconds * static_cast<double>(samples)));
}

}  // namespace
}  // namespace stand_in

using namespace stand_in;

CUptiResult cuptiPmSamplingEnable(CUpti_PmSampling_Enable_Params* params) {
  CUPTI_ENTRY;
  params->pPmSamplingObject = reinterpret_cast<CUpti_PmSampling_Object*>(&(the<Sampler>() = {}));
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPmSamplingDisable(CUpti_PmSampling_Disable_Params* /*params*/) {
  CUPTI_ENTRY;
  return CUPTI_SUCCESS;
}

// An object keeps its first interval.
CUptiResult cuptiPmSamplingSetConfig(CUpti_PmSampling_SetConfig_Params* params) {
  CUPTI_ENTRY;
  if (the<Sampler>().interval == 0)
    the<Sampler>() = {params->samplingInterval, params->hardwareBufferSize / buffer_bytes_a_sample};
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPmSamplingStart(CUpti_PmSampling_Start_Params* /*params*/) {
  CUPTI_ENTRY;
  the<Sampler>().started = timestamp();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPmSamplingStop(CUpti_PmSampling_Stop_Params* /*params*/) {
  CUPTI_ENTRY;
  the<Sampler>().stopped = timestamp();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPmSamplingGetCounterDataSize(CUpti_PmSampling_GetCounterDataSize_Params* params) {
  spend(params->maxSamples, 0.4);  // the real image is so large that allocating it takes this long
  CUPTI_ENTRY;
  params->counterDataSize = size_of_image(params->maxSamples);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPmSamplingCounterDataImageInitialize(CUpti_PmSampling_CounterDataImage_Initialize_Params* params) {
  spend(ranges_in({params->pCounterData, params->counterDataSize}).size(), 0.25);
  CUPTI_ENTRY;
  count_in(params->pCounterData) = 0;
  return CUPTI_SUCCESS;
}

// It takes the samples that have ended, and drops those that the image has no room for.
CUptiResult cuptiPmSamplingDecodeData(CUpti_PmSampling_DecodeData_Params* params) {
  std::uint64_t& count = count_in(params->pCounterDataImage);
  {
    CUPTI_ENTRY;
    if (count != 0) crash("samples were decoded into an image that was not cleared");
    auto& sampler = the<Sampler>();
    const std::uint64_t ended =
        ((sampler.stopped != 0 ? sampler.stopped : timestamp()) - sampler.started) / sampler.interval;
    sampler.overflowed = sampler.overflowed || ended - sampler.decoded > sampler.capacity;
    params->overflow = sampler.overflowed ? 1 : 0;
    if (sampler.overflowed) return CUPTI_ERROR_OUT_OF_MEMORY;
    const auto ranges = ranges_in({params->pCounterDataImage, params->counterDataImageSize});
    count = std::min<std::uint64_t>(ended - sampler.decoded, ranges.size());
    for (std::uint64_t i = 0; i < count; ++i) ranges[i].fill(static_cast<double>(sampler.decoded + i));
    sampler.decoded = ended;
    ++sampler.readings;
  }
  spend(count, 1);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPmSamplingGetCounterDataInfo(CUpti_PmSampling_GetCounterDataInfo_Params* params) {
  CUPTI_ENTRY;
  params->numCompletedSamples = count_in(const_cast<std::uint8_t*>(params->pCounterDataImage));
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPmSamplingCounterDataGetSampleInfo(CUpti_PmSampling_CounterData_GetSampleInfo_Params* params) {
  CUPTI_ENTRY;
  const auto ranges = ranges_in({const_cast<std::uint8_t*>(params->pCounterDataImage), params->counterDataImageSize});
  const auto number = static_cast<std::uint64_t>(ranges[params->sampleIndex][0]);
  const std::uint64_t shift = the<Sampler>().readings % 2 * 200;  // as real times do, from one reading to the next
  params->endTimestamp = the<Sampler>().started + (number + 1) * the<Sampler>().interval + shift;
  params->startTimestamp = number == 0 ? 0 : params->endTimestamp - the<Sampler>().interval;
  return CUPTI_SUCCESS;
}
