#include "collect/cupti/device/kernel_call.hpp"

namespace warpgauge {

std::shared_ptr<const Code> CudaKernel::describe(SavedCall& saved) const {
  saved.shape = {record.mangled, call.grid, call.block, call.dynamic_shared};
  saved.arguments.assign(call.arguments.begin(), call.arguments.end());
  for (const Span parameter : call.parameters) {
    saved.parameters.push_back({parameter.base, parameter.size});
    saved.arguments.resize(std::max<std::size_t>(saved.arguments.size(), parameter.end()));
  }
  for (const CUlaunchAttribute& attribute : call.attributes) {
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(&attribute.value);
    saved.launch_attributes.push_back({attribute.id, {bytes, bytes + sizeof attribute.value}});
  }
  // Those that a program can set. For all but the carve-out, 0 means that it has not.
  for (const CUfunction_attribute which :
       {CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
        CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE,
        CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT,
        CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH}) {
    if (int value = 0; CU_TRY(cuFuncGetAttribute, &value, which, call.function) == CUDA_SUCCESS &&
                       (value != 0 || which == CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT))
      saved.function_attributes.emplace_back(which, value);
  }
  for (const CUlimit limit :
       {CU_LIMIT_STACK_SIZE, CU_LIMIT_MAX_L2_FETCH_GRANULARITY, CU_LIMIT_PERSISTING_L2_CACHE_SIZE}) {
    if (std::size_t value = 0; CU_TRY(cuCtxGetLimit, &value, limit) == CUDA_SUCCESS)
      saved.limits.emplace_back(limit, value);
  }

  const auto [code, globals] = process_.modules.code_of(record.mangled, uses_before_);
  CUmodule module = nullptr;
  CU_CALL(cuFuncGetModule, &module, call.function);
  for (const auto& name : globals) {
    if (const auto global = global_in(module, name)) saved.globals.push_back({name, {global->base, global->size}});
  }
  return code;
}

}  // namespace warpgauge
