#include "collect/cupti/device/kernel_call.hpp"

#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstring>

#include "collect/cupti/tracking/safety.hpp"

namespace warpgauge {
namespace {

bool is_readable_on_host(Address address) {
  char byte = 0;
  const iovec local{&byte, 1};
  const iovec remote{reinterpret_cast<void*>(address), 1};
  return process_vm_readv(getpid(), &local, 1, &remote, 1, 0) == 1;
}

std::span<const char> packed_arguments(const LaunchArguments& launch) {
  const char* buffer = nullptr;
  std::size_t size = 0;
  if (launch.parameters != nullptr) return {};
  for (void** key = launch.extra; key != nullptr && *key != CU_LAUNCH_PARAM_END; key += 2) {
    if (*key == CU_LAUNCH_PARAM_BUFFER_POINTER) buffer = static_cast<const char*>(key[1]);
    if (*key == CU_LAUNCH_PARAM_BUFFER_SIZE) size = *static_cast<const std::size_t*>(key[1]);
  }
  return {buffer, buffer != nullptr ? size : 0};
}

thread_local bool muted = false;
std::atomic<FILE*> real_stdout{nullptr};

}  // namespace

void mute_kernel_output() {
  const auto forward = [](void*, const char* bytes, std::size_t size) {
    return static_cast<ssize_t>(muted ? size : std::fwrite(bytes, 1, size, real_stdout));
  };
  // Never closed: another thread may have read `stdout` just before it is set back.
  static FILE* const filter = [&forward] {
    FILE* stream = fopencookie(nullptr, "w", {nullptr, forward, nullptr, nullptr});
    if (stream != nullptr) std::setvbuf(stream, nullptr, _IONBF, 0);
    return stream;
  }();
  if (filter != nullptr && !std::exchange(muted, true)) real_stdout = std::exchange(stdout, filter);
}

void unmute_kernel_output() {
  if (std::exchange(muted, false)) stdout = real_stdout;
}

std::vector<Span> parameters_of(CUfunction function) {
  std::vector<Span> parameters;
  std::size_t offset = 0;
  std::size_t size = 0;
  while (CU_TRY(cuFuncGetParamInfo, function, parameters.size(), &offset, &size) == CUDA_SUCCESS)
    parameters.push_back({offset, size});
  return parameters;
}

std::uint64_t word_at(std::span<const char> bytes, std::size_t offset, std::size_t size) {
  std::uint64_t word = 0;
  std::memcpy(&word, &bytes[offset], size);
  return word;
}

std::vector<char> bytes_of(const LaunchArguments& launch, const std::vector<Span>& parameters) {
  if (const std::span<const char> packed = packed_arguments(launch); packed.data() != nullptr)
    return {packed.begin(), packed.end()};
  std::vector<char> bytes;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    bytes.resize(std::max(bytes.size(), parameters[i].end()));
    if (launch.parameters != nullptr) std::memcpy(&bytes[parameters[i].base], launch.parameters[i], parameters[i].size);
  }
  return bytes;
}

KernelCall::KernelCall(const LaunchArguments& launch)
    : handle(launch.handle),
      function(resolve_function(launch.handle)),
      grid{launch.config.gridDimX, launch.config.gridDimY, launch.config.gridDimZ},
      block{launch.config.blockDimX, launch.config.blockDimY, launch.config.blockDimZ},
      dynamic_shared(launch.config.sharedMemBytes),
      parameters(parameters_of(function)),
      arguments(bytes_of(launch, parameters)),
      packed(packed_arguments(launch).data() != nullptr) {
  for (const auto& attribute : std::span(launch.config.attrs, launch.config.numAttrs)) add_attribute(attribute);
  if (launch.cooperative) {
    CUlaunchAttribute attribute{};
    attribute.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE;
    attribute.value.cooperative = 1;
    add_attribute(attribute);
  }
}

void KernelCall::add_attribute(const CUlaunchAttribute& attribute) {
  const auto [safety, name] = class_of_attribute(attribute.id);
  const bool unset = attribute.id == CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE &&
                     attribute.value.deviceUpdatableKernelNode.deviceUpdatable == 0;
  if (safety == Safety::forbids && !unset)
    hazard = concat("It has the launch attribute ", name, ", with which replay is not known to be safe.");
  const bool known =
      std::any_of(attributes.begin(), attributes.end(), [&](const auto& a) { return a.id == attribute.id; });
  if (!known && safety == Safety::tracked) attributes.push_back(attribute);
}

CUlaunchConfig KernelCall::config(std::vector<CUlaunchAttribute>& own_attributes, CUstream stream) const {
  own_attributes = attributes;
  return {grid[0],
          grid[1],
          grid[2],
          block[0],
          block[1],
          block[2],
          dynamic_shared,
          stream,
          own_attributes.data(),
          static_cast<unsigned>(own_attributes.size())};
}

void KernelCall::launch(CUstream stream) const {
  std::vector<CUlaunchAttribute> own_attributes;
  const CUlaunchConfig own_config = config(own_attributes, stream);
  std::vector<char> bytes = arguments;
  std::size_t size = bytes.size();
  std::array<void*, 5> extra{CU_LAUNCH_PARAM_BUFFER_POINTER, bytes.data(), CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                             CU_LAUNCH_PARAM_END};
  std::vector<void*> pointers;
  for (std::size_t i = 0; i < parameters.size() && !packed; ++i) pointers.push_back(&bytes[parameters[i].base]);
  CU_CALL(cuLaunchKernelEx, &own_config, function, pointers.empty() ? nullptr : pointers.data(),
          packed ? extra.data() : nullptr);
}

std::vector<Address> KernelCall::words() const {
  std::vector<Address> all;
  for (std::size_t at = 0; at + sizeof(Address) <= arguments.size(); at += pointer_step)
    all.push_back(word_at(arguments, at));
  return all;
}

void KernelCall::relocate(Span from, Address to) {
  for (std::size_t at = 0; at + sizeof(Address) <= arguments.size(); at += pointer_step) {
    const Address word = word_at(arguments, at);
    if (word < from.base || word >= from.end()) continue;
    const Address moved = word - from.base + to;
    std::memcpy(&arguments[at], &moved, sizeof moved);
  }
}

CudaKernel::CudaKernel(KernelCall kernel_call, Launch begun, CudaDevice& device, ProcessState& process)
    : call(std::move(kernel_call)), device_(device), process_(process), uses_before_(process.modules.uses()) {
  record = std::move(begun);
  record.parameters.clear();
  for (const Span parameter : call.parameters) record.parameters.push_back(static_cast<std::uint32_t>(parameter.base));
  read_facts();
  prints_ = calls_printf();
}

void CudaKernel::read_facts() {
  std::map<std::string, double> facts;
  const auto attribute = [this](CUfunction_attribute which) {
    int value = 0;
    CU_CALL(cuFuncGetAttribute, &value, which, call.function);
    return value;
  };
  facts["launch__registers_per_thread"] = attribute(CU_FUNC_ATTRIBUTE_NUM_REGS);
  facts["launch__shared_mem_per_block_static"] = attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
  facts["launch__local_mem_per_thread"] = attribute(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
  facts["launch__max_block_size"] = attribute(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  double& cluster = facts["launch__cluster_size"] = std::max(
      1, attribute(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH) * attribute(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT) *
             attribute(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH));
  double& cooperative = facts["launch__cooperative"] = 0;
  for (const auto& [id, padding, value] : call.attributes) {
    if (id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE) cooperative = value.cooperative != 0 ? 1 : 0;
    if (id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
      cluster = std::max(1U, value.clusterDim.x * value.clusterDim.y * value.clusterDim.z);
    if (id == CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT && value.sharedMemCarveout <= 100)
      facts["launch__shared_mem_carveout"] = value.sharedMemCarveout / 100.0;
  }
  std::vector<CUlaunchAttribute> attributes;
  const CUlaunchConfig config = call.config(attributes, nullptr);
  if (int clusters = 0; cluster > 1 &&
                        CU_TRY(cuOccupancyMaxActiveClusters, &clusters, call.function, &config) == CUDA_SUCCESS &&
                        clusters > 0)
    facts["launch__resident_clusters"] = clusters;
  int blocks = 0;
  const auto threads = static_cast<int>(call.block[0] * call.block[1] * call.block[2]);
  if (CU_TRY(cuOccupancyMaxActiveBlocksPerMultiprocessor, &blocks, call.function, threads, call.dynamic_shared) ==
          CUDA_SUCCESS &&
      blocks > 0) {
    facts["launch__occupancy_limit_driver"] = blocks;
  }
  record.facts = Values::from(facts);
}

std::string CudaKernel::hazard_of_pointer(Address pointer) const {
  constexpr Address smallest_pointer = 0x10000;
  if (pointer < smallest_pointer || process_.memory.find(pointer) || device_.owns(pointer)) return "";
  unsigned type = 0;
  if (CU_TRY(cuPointerGetAttribute, &type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, pointer) == CUDA_SUCCESS && type != 0) {
    return "An argument points to memory of a kind that is not tracked.";
  }
  return is_pageable(pointer) ? "An argument points to ordinary host memory, whose extent is unknown." : "";
}

bool CudaKernel::is_pageable(Address pointer) const {
  // Low addresses are left out: they are far more likely to be sizes.
  if (pointer >> 40U == 0 || process_.memory.find(pointer) || device_.owns(pointer)) return false;
  return device_.can_use_pageable_memory() && is_readable_on_host(pointer);
}

bool CudaKernel::calls_printf() const { return contains(process_.modules.externals_of(record.mangled), "vprintf"); }

void CudaKernel::learn_from_launch() {
  prints_ = calls_printf();
  find_roots();
}

void CudaKernel::find_roots(IfUnseen choice) {
  roots = call.words();
  argument_words = roots.size();
  device_.adopt_at(roots);
  awaits_module =
      choice == IfUnseen::learn_from_launch && process_.attached_late && !process_.modules.has_seen(record.mangled);
  try {
    if (!awaits_module) append(roots, process_.modules.globals_of(device_.context(), call.function, record.mangled));
  } catch (const Skip& skip) {
    hazard = skip.problem.detail;
  }
  if (!call.hazard.empty()) hazard = call.hazard;
  if (const char* name = process_.forbidding_call)
    hazard = concat("The program has called ", name, ", after which replay is not known to be safe.");
  for (const auto& external : process_.modules.externals_of(record.mangled)) {
    if (safety_of_external(external) == Safety::forbids)
      hazard = concat("It calls ", external, ", whose effects kernel replay cannot undo.");
  }
  if (process_.modules.uses_heap(record.mangled))
    hazard = "It uses the device malloc heap, which kernel replay cannot restore.";
  // The padding of a structure can hold any stale pointer, and that of a library's mostly does. So a word in a
  // structure is no hazard, but at most a reason to use the runner.
  const bool is_a_librarys = record.is_a_librarys();
  signals_host = !is_a_librarys && process_.modules.signals_host(record.mangled);
  lone_words.clear();
  for (const Span parameter : call.parameters) {
    const bool is_one_word = parameter.size == sizeof(Address);
    const std::uint64_t end =
        is_one_word || !is_a_librarys ? std::min<std::uint64_t>(parameter.end(), call.arguments.size()) : 0;
    for (std::uint64_t at = parameter.base; at + sizeof(Address) <= end; at += sizeof(Address)) {
      const Address word = lone_words.emplace_back(word_at(call.arguments, at));
      if (is_one_word && hazard.empty()) hazard = hazard_of_pointer(word);
      may_be_pageable = may_be_pageable || (!is_one_word && is_pageable(word));
    }
  }
  const Note note{NoteCode::prints,
                  "It calls printf. What its replays print is hidden where possible, but the output may repeat."};
  if (prints_) add_once(record.notes, note);
}

void CudaKernel::launch() const {
  if (prints_) mute_kernel_output();
  call.launch(device_.stream());
}

}  // namespace warpgauge
