#include "runner/gpu.hpp"

#include <cstring>

#include "collect/cupti/api/device_info.hpp"

namespace warpgauge {
namespace {

void refuse_unless(CUresult result, const char* what) {
  if (result != CUDA_SUCCESS) throw KernelRefused(concat(what, " (", describe(result), ")."));
}

std::string sizes_text(const std::vector<ByteRange>& parameters) {
  Strings sizes;
  for (const ByteRange parameter : parameters) sizes.push_back(concat(parameter.size));
  return concat('(', join(sizes, ", "), ')');
}

void set_up(CUfunction function, const SavedCall& saved, std::uint64_t dynamic_shared) {
  for (const auto& [id, value] : saved.limits) {
    const auto limit = static_cast<CUlimit>(id);
    if (std::size_t now = 0; CU_TRY(cuCtxGetLimit, &now, limit) == CUDA_SUCCESS && now != value)
      CU_TRY(cuCtxSetLimit, limit, value);
  }
  // The driver refuses one that the code itself fixes, and a size that is too large shows at the launch.
  for (const auto& [id, value] : saved.function_attributes)
    CU_TRY(cuFuncSetAttribute, function, static_cast<CUfunction_attribute>(id), value);
  int allowed = 0;
  CU_CALL(cuFuncGetAttribute, &allowed, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, function);
  if (std::cmp_less(allowed, dynamic_shared))
    CU_TRY(cuFuncSetAttribute, function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
           static_cast<int>(dynamic_shared));
}

std::uint32_t modules_loaded = 0;

}  // namespace

Gpu::Gpu(const std::function<bool(const DeviceInfo&)>& fits,
         const std::function<std::string(const std::vector<DeviceInfo>&)>& complaint) {
  CU_CALL(cuInit, 0);
  int count = 0;
  CU_CALL(cuDeviceGetCount, &count);
  std::vector<DeviceInfo> found;
  while (device < count && !fits(found.emplace_back(identify_device(device)))) ++device;
  if (device == count) throw MeasureError(complaint(found));
  const CUresult retained = CU_TRY(cuDevicePrimaryCtxRetain, &context, device);
  if (retained == CUDA_ERROR_OUT_OF_MEMORY)
    throw Skip({ProblemCode::no_room, "The GPU has too little free memory for another process.", ""});
  check(retained, "cuDevicePrimaryCtxRetain");
  CU_CALL(cuCtxPushCurrent, context);
}

Module::Module(Gpu& gpu, std::string cubin) : gpu_(gpu), cubin_(std::move(cubin)), number_(modules_loaded++) {
  refuse_unless(CU_TRY(cuModuleLoadData, &module_, cubin_.data()), "The driver cannot load its code");
  if (Cubin::is_cubin(cubin_)) gpu.process.modules.loaded(gpu.context, number_, cubin_);
}

Module::~Module() {
  log_failure([this] {
    gpu_.process.modules.unloaded(gpu_.context, number_);
    CU_CALL(cuModuleUnload, module_);
  });
}

std::vector<ByteRange> Module::globals() const {
  std::vector<ByteRange> all;
  for (const auto& name : Cubin(cubin_).globals) {
    if (const auto global = global_in(module_, name)) all.push_back({global->base, global->size});
  }
  return all;
}

Address Module::address_of(const std::string& global, std::uint64_t size) const {
  const auto found = global_in(module_, global);
  return found && found->size == size ? found->base : 0;
}

KernelCall Module::call(const SavedCall& saved, const KernelShape& shape, std::vector<char> arguments) const {
  CUfunction function = nullptr;
  refuse_unless(CU_TRY(cuModuleGetFunction, &function, module_, shape.mangled.c_str()),
                "The driver cannot find the kernel");
  std::vector<ByteRange> parameters;
  for (const Span parameter : parameters_of(function)) parameters.push_back({parameter.base, parameter.size});
  if (parameters != saved.parameters) {
    throw KernelRefused(concat("Its parameter list has changed: its parameters have ", sizes_text(parameters),
                               " bytes, and the capsule's ", sizes_text(saved.parameters), '.'));
  }
  set_up(function, saved, shape.dynamic_shared);

  std::vector<void*> pointers;
  pointers.reserve(parameters.size());
  for (const ByteRange parameter : parameters) pointers.push_back(arguments.data() + parameter.base);
  std::vector<CUlaunchAttribute> attributes(saved.launch_attributes.size());
  for (std::size_t i = 0; i < attributes.size(); ++i) {
    const auto& [id, value] = saved.launch_attributes[i];
    attributes[i].id = static_cast<CUlaunchAttributeID>(id);
    std::memcpy(&attributes[i].value, value.data(), std::min(value.size(), sizeof attributes[i].value));
  }
  const auto& [name, grid, block, shared] = shape;
  return KernelCall({function,
                     {grid[0], grid[1], grid[2], block[0], block[1], block[2], static_cast<unsigned>(shared), nullptr,
                      attributes.data(), static_cast<unsigned>(attributes.size())},
                     pointers.data()});
}

}  // namespace warpgauge
