#include "collect/cupti/api/device_info.hpp"

#include <cupti_profiler_target.h>
#include <cupti_target.h>

#include <array>

#include "collect/cupti/api/api.hpp"

namespace warpgauge {
namespace {

struct NamedAttribute {
  const char* name;
  CUdevice_attribute attribute;
};

constexpr auto attributes = std::to_array<NamedAttribute>({
    {"compute_capability_major", CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR},
    {"compute_capability_minor", CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR},
    {"multiprocessor_count", CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT},
    {"warp_size", CU_DEVICE_ATTRIBUTE_WARP_SIZE},
    {"max_threads_per_block", CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK},
    {"max_threads_per_multiprocessor", CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR},
    {"max_blocks_per_multiprocessor", CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR},
    {"max_registers_per_multiprocessor", CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR},
    {"max_shared_memory_per_multiprocessor", CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR},
    {"max_shared_memory_per_block_optin", CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN},
    {"reserved_shared_memory_per_block", CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK},
    {"l2_cache_size", CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE},
    {"clock_rate", CU_DEVICE_ATTRIBUTE_CLOCK_RATE},
    {"memory_clock_rate", CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE},
    {"global_memory_bus_width", CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH},
    {"single_to_double_precision_perf_ratio", CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO},
});

std::string uuid_text(const CUuuid& uuid) {
  std::string text = "GPU";
  for (std::size_t i = 0; i < sizeof uuid.bytes; ++i) {
    if (i == 0 || i == 4 || i == 6 || i == 8 || i == 10) text += '-';
    text += hex_text(0x100U | static_cast<unsigned char>(uuid.bytes[i])).substr(1);
  }
  return text;
}

}  // namespace

void start_profiler() {
  static const CUptiResult result = [] {
    load_counter_libraries();
    CUPTI_PARAMS(CUpti_Profiler_Initialize_Params, params, pPriv);
    return CUPTI_TRY(cuptiProfilerInitialize, &params);
  }();
  check(result, "cuptiProfilerInitialize");
}

DeviceInfo identify_device(int ordinal) {
  DeviceInfo info;
  info.ordinal = ordinal;
  std::array<char, 256> name{};
  CU_CALL(cuDeviceGetName, name.data(), name.size() - 1, ordinal);
  info.name = name.data();
  CUuuid uuid{};
  CU_CALL(cuDeviceGetUuid, &uuid, ordinal);
  info.uuid = uuid_text(uuid);
  int version = 0;
  CU_CALL(cuDriverGetVersion, &version);
  info.driver = concat("CUDA ", version / 1000, '.', version % 1000 / 10);

  std::map<std::string, double> facts;
  for (const auto& [fact, attribute] : attributes) {
    int value = 0;
    if (CU_TRY(cuDeviceGetAttribute, &value, attribute, ordinal) == CUDA_SUCCESS)
      facts[concat("device__attribute_", fact)] = value;
  }
  info.compute_capability = concat(facts["device__attribute_compute_capability_major"], '.',
                                   facts["device__attribute_compute_capability_minor"]);
  info.facts = Values::from(facts);
  return info;
}

DeviceInfo read_device_info(int ordinal) {
  DeviceInfo info = identify_device(ordinal);
  info.cupti_version = cupti_version();
  info.cupti_path = cupti_path();
  log_failure([&] {
    start_profiler();
    CUPTI_PARAMS(CUpti_Device_GetChipName_Params, chip, pChipName);
    chip.deviceIndex = static_cast<std::size_t>(ordinal);
    CUPTI_CALL(cuptiDeviceGetChipName, &chip);
    info.chip = chip.pChipName;
  });
  return info;
}

}  // namespace warpgauge
