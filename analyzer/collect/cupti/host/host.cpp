#include "collect/cupti/host/host.hpp"

#include <cupti_pcsampling.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/files.hpp"
#include "collect/cupti/counters/range_counters.hpp"
#include "collect/cupti/device/cuda_device.hpp"

namespace warpgauge {
namespace {

template <class Action>
auto as_measure_error(Action action) {
  try {
    return action();
  } catch (const DeviceError& error) {
    throw MeasureError(error.what());
  }
}

}  // namespace

bool built_with_cuda() { return true; }

bool built_with_nvtx() {
#if __has_include(<nvtx3/nvToolsExt.h>)
  return true;
#else
  return false;
#endif
}

Strings known_chips() {
  return as_measure_error([] { return MetricHost::chips(); });
}

std::unique_ptr<ChipCounters> open_chip(const std::string& chip) {
  const Strings chips = known_chips();
  for (const auto& known : chips) {
    if (lower(known) == lower(chip)) return as_measure_error([&] { return std::make_unique<MetricHost>(known); });
  }
  throw InputError(concat("unknown chip '", chip, "'; CUPTI knows ", join(chips, ", ")));
}

std::string cupti_in_use() {
  return as_measure_error([] { return concat(cupti_version(), " (", cupti_path(), ")"); });
}

std::optional<std::string> why_no_gpu(GpuProbe probe) {
  try {
    int version = 0;
    CU_CALL(cuDriverGetVersion, &version);
  } catch (const DeviceError& error) {
    return concat("no NVIDIA driver (", error.what(), "). Install the driver, or start the container with --gpus all");
  }
  const auto visible = environment("CUDA_VISIBLE_DEVICES");
  const bool has_device_file = access("/dev/nvidiactl", F_OK) == 0 || access("/dev/dxg", F_OK) == 0;
  const bool is_unlikely = !has_device_file || (visible && (visible->empty() || visible->starts_with('-')));
  const GpuProbe needed = is_unlikely ? GpuProbe::starting_cuda_if_unlikely
                          : visible   ? GpuProbe::starting_cuda_if_in_doubt
                                      : GpuProbe::starting_cuda;
  if (probe < needed) return std::nullopt;
  const CUresult result = CU_TRY(cuInit, 0);
  if (result == CUDA_SUCCESS) return std::nullopt;
  return concat("no usable NVIDIA GPU (cuInit: ", describe(result), "). Check nvidia-smi and CUDA_VISIBLE_DEVICES");
}

std::vector<DeviceInfo> list_devices() {
  return as_measure_error([] {
    int count = 0;
    CU_CALL(cuInit, 0);
    CU_CALL(cuDeviceGetCount, &count);
    std::vector<DeviceInfo> devices;
    devices.reserve(static_cast<std::size_t>(count));
    for (int ordinal = 0; ordinal < count; ++ordinal) devices.push_back(read_device_info(ordinal));
    return devices;
  });
}

std::optional<std::string> try_counters(int ordinal, const std::string& counter) {
  try {
    const DeviceInfo info = read_device_info(ordinal);
    CUcontext context = nullptr;
    CU_CALL(cuDevicePrimaryCtxRetain, &context, ordinal);
    const CurrentContext current(context);
    ProcessState process;
    process.contexts.add(context);
    CudaDevice device(context, process);
    std::promise<CounterConfig> config;
    config.set_value(make_counter_config(info.chip, {counter}, nullptr));
    RangeCounters counters(device, info.uuid, config.get_future().share(), {}, [](const std::string&) {});
    counters.reserve();
    counters.begin(1, {});
    device.prepare_helpers();
    do {
      counters.start_pass();
      counters.open_range();
      device.pause();
      counters.close_range();
    } while (!counters.stop_pass());
    counters.decode();
    if (!(counters.evaluate().at(0).numbers.at(0) > 0)) return "the counter pass returned no value";
    return std::nullopt;
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

void add_lines_without_disassembler(std::string_view cubin, FunctionCode& function) {
  log_failure([&] {
    for (Instruction& instruction : function.instructions) {
      CUpti_GetSassToSourceCorrelationParams params{};
      params.size = CUPTI_SIZE(CUpti_GetSassToSourceCorrelationParams, dirName);
      params.cubin = cubin.data();
      params.cubinSize = cubin.size();
      params.functionName = function.name.c_str();
      params.pcOffset = instruction.offset;
      CUPTI_CALL(cuptiGetSassToSourceCorrelation, &params);
      const std::unique_ptr<char, decltype(&std::free)> file(params.fileName, std::free);
      const std::unique_ptr<char, decltype(&std::free)> folder(params.dirName, std::free);
      if (params.lineNumber == 0 || !file) continue;  // CUPTI's way to say that there is no line table
      instruction.places = {function.place(Path(folder ? folder.get() : "") / file.get(), params.lineNumber)};
    }
  });
}

}  // namespace warpgauge
