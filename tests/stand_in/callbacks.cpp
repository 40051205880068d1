// CUPTI's callbacks, and what it says of itself.

#include <cupti_profiler_target.h>
#include <cupti_target.h>

#include <array>
#include <atomic>
#include <set>

#include "machine.hpp"

namespace stand_in {
namespace {

// A callback's id is its place here, plus one: the collector must find calls by name.
constexpr auto calls = std::to_array<std::string_view>({"cuCtxPushCurrent_v2",
                                                        "cuDevicePrimaryCtxRetain",
                                                        "cuDevicePrimaryCtxReset_v2",
                                                        "cuMemAlloc_v2",
                                                        "cuMemAllocManaged",
                                                        "cuPointerSetAttribute",
                                                        "cuMemFree_v2",
                                                        "cuMemcpyHtoD_v2",
                                                        "cuMemcpyDtoH_v2",
                                                        "cuLaunchKernel",
                                                        "cuLaunchKernelEx",
                                                        "cuModuleUnload",
                                                        "cuStreamBeginCapture_v2",
                                                        "cuStreamEndCapture",
                                                        "cuGraphInstantiateWithFlags",
                                                        "cuGraphLaunch",
                                                        "cuMemAllocHost_v2",
                                                        "cuMemFreeHost",
                                                        "cuMemAllocAsync",
                                                        "cuMemFreeAsync",
                                                        "cuMemAddressReserve",
                                                        "cuMemMap"});

struct Subscriber {
  CUpti_CallbackFunc function = nullptr;
  void* own = nullptr;
  std::set<std::pair<CUpti_CallbackDomain, CUpti_CallbackId>> enabled;
};

bool notify(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
  std::unique_lock lock(state_mutex());
  const auto& subscriber = the<Subscriber>();
  if (!subscriber.enabled.contains({domain, id})) return false;
  const auto [function, own] = std::pair(subscriber.function, subscriber.own);
  lock.unlock();
  function(own, domain, id, data);
  return true;
}

std::atomic<std::uint32_t> calls_made{0};

}  // namespace

std::uint32_t& current_call() {
  thread_local std::uint32_t number = 0;
  return number;
}

CUresult call_with_callbacks(const char* name, const void* parameters, const char* kernel,
                             const std::function<CUresult()>& body) {
  const auto id = static_cast<CUpti_CallbackId>(std::find(calls.begin(), calls.end(), name) - calls.begin() + 1);
  if (id > calls.size()) crash(std::string(name) + " has no callback id");
  std::uint64_t slot = ~std::uint64_t{0};
  CUresult result = CUDA_SUCCESS;
  CUpti_CallbackData data{CUPTI_API_ENTER,   name, parameters, &result,     kernel,
                          current_context(), 0,    &slot,      ++calls_made};
  const bool seen = notify(CUPTI_CB_DOMAIN_DRIVER_API, id, &data);
  current_call() = data.correlationId;
  result = body();
  data.callbackSite = CUPTI_API_EXIT;
  data.context = current_context();
  if (seen) notify(CUPTI_CB_DOMAIN_DRIVER_API, id, &data);
  return result;
}

void announce_resource(CUpti_CallbackId id, CUcontext context, const void* descriptor) {
  const CUpti_ResourceData data{context, {}, const_cast<void*>(descriptor)};
  notify(CUPTI_CB_DOMAIN_RESOURCE, id, &data);
}

}  // namespace stand_in

using stand_in::Subscriber;
using stand_in::the;

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle* subscriber, CUpti_CallbackFunc callback, void* userdata) {
  CUPTI_ENTRY;
  if (the<Subscriber>().function != nullptr) return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  the<Subscriber>() = {callback, userdata, {}};
  *subscriber = reinterpret_cast<CUpti_SubscriberHandle>(&the<Subscriber>());
  return CUPTI_SUCCESS;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle /*subscriber*/) {
  CUPTI_ENTRY;
  the<Subscriber>() = {};
  return CUPTI_SUCCESS;
}

CUptiResult cuptiFinalize() { return cuptiUnsubscribe(nullptr); }

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain /*domain*/, uint32_t cbid, const char** name) {
  if (cbid == 0 || cbid > stand_in::calls.size()) return CUPTI_ERROR_INVALID_PARAMETER;
  *name = stand_in::calls.at(cbid - 1).data();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t /*enable*/, CUpti_SubscriberHandle /*subscriber*/, CUpti_CallbackDomain domain,
                                CUpti_CallbackId cbid) {
  CUPTI_ENTRY;
  the<Subscriber>().enabled.emplace(domain, cbid);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableAllDomains(uint32_t /*enable*/, CUpti_SubscriberHandle /*subscriber*/) {
  CUPTI_ENTRY;
  the<Subscriber>().enabled.clear();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetVersion(uint32_t* version) {
  CUPTI_ENTRY;
  *version = stand_in::setting("STAND_IN_CUPTI") == "12" ? 24 : 130000;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult /*result*/, const char** str) {
  *str = "CUPTI_ERROR_OF_THE_STAND_IN";
  return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerInitialize(CUpti_Profiler_Initialize_Params* /*params*/) {
  CUPTI_ENTRY;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiDeviceGetChipName(CUpti_Device_GetChipName_Params* params) {
  CUPTI_ENTRY;
  params->pChipName = "STANDIN";
  return CUPTI_SUCCESS;
}
