#include "capsule/capsule.hpp"
#include "collect/cupti/device/kernel_call.hpp"

namespace warpgauge {

std::string CudaKernel::describe(Capsule& capsule) const {
  capsule.arguments.assign(call.arguments.begin(), call.arguments.end());
  for (const Span parameter : call.parameters) {
    capsule.parameters.push_back({parameter.base, parameter.size});
    capsule.arguments.resize(std::max<std::size_t>(capsule.arguments.size(), parameter.end()));
  }
  for (const CUlaunchAttribute& attribute : call.attributes) {
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(&attribute.value);
    capsule.launch_attributes.push_back({attribute.id, {bytes, bytes + sizeof attribute.value}});
  }
  // Those that a program can set.
  for (const CUfunction_attribute which :
       {CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED,
        CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH,
        CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH}) {
    const int unset = which == CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT ? -1 : 0;
    if (int value = 0; CU_TRY(cuFuncGetAttribute, &value, which, call.function) == CUDA_SUCCESS && value != unset)
      capsule.function_attributes.emplace_back(which, value);
  }

  std::string cubin = process_.modules.cubin_last_used_for(record.mangled);
  CUmodule module = nullptr;
  CU_CALL(cuFuncGetModule, &module, call.function);
  for (const auto& name : Cubin(cubin).globals) {
    CUdeviceptr address = 0;
    if (std::size_t size = 0; CU_TRY(cuModuleGetGlobal, &address, &size, module, name.c_str()) == CUDA_SUCCESS)
      capsule.globals.push_back({name, {address, size}});
  }
  return cubin;
}

}  // namespace warpgauge
