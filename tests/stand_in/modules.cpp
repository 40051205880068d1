// The driver's modules, with the programs' kernels and the collector's own acted out on the host.

#include <elf.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <map>
#include <memory>
#include <span>
#include <thread>

#include "driver.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
struct CUmod_st {
  CUdeviceptr calls = 0;  // the global of kernels.cu
  std::map<std::string, CUfunc_st> functions;
  CUpti_ModuleResourceData cubin{};
};

namespace stand_in {
namespace {

using Word = std::uint64_t;
using Arguments = std::vector<Word>;

Word& word_at(Word address, Word index = 0) {
  return *reinterpret_cast<Word*>(device_bytes(address + index * sizeof(Word), sizeof(Word)));
}

std::string_view span_at(Word table, Word index) {
  return {device_bytes(word_at(table, 2 * index), word_at(table, 2 * index + 1)), word_at(table, 2 * index + 1)};
}

Word fingerprint(const Arguments& a, unsigned chunks) {
  for (Word i = 0; i < chunks; ++i) {
    Word sum = 0;
    for_each_block_with_data(span_at(a[0], i), [&sum](std::size_t offset, std::string_view block) {
      sum += std::hash<std::string_view>()(block) * (2 * offset + 1);
    });
    word_at(a[1], i) = sum;
  }
  return 0;
}

Word find_pointers(const Arguments& a, unsigned chunks) {
  for (Word i = 0; i < chunks; ++i) {
    for_each_block_with_data(span_at(a[0], i), [&a](std::size_t /*offset*/, std::string_view block) {
      for (const Word word : std::span(reinterpret_cast<const Word*>(block.data()), block.size() / sizeof(Word))) {
        for (Word target = 0; word != 0 && target < a[2]; ++target) {
          if (word - word_at(a[1], 2 * target) < word_at(a[1], 2 * target + 1))
            word_at(a[3], target) = std::min(word_at(a[3], target), word);
        }
      }
    });
  }
  return 0;
}

Word copy(const Arguments& a, unsigned copies) {
  for (Word i = 0; i < copies; ++i) {
    const Word from = word_at(a[0], 3 * i + 1);
    const Word size = word_at(a[0], 3 * i + 2);
    char* to = device_bytes(word_at(a[0], 3 * i), size);
    from != 0 ? std::memcpy(to, device_bytes(from, size), size) : std::memset(to, 0, size);
  }
  return 0;
}

CUmodule make_module() {
  auto* module = new CUmod_st{allocate_global(sizeof(Word)), {}};
  const auto add = [module](const char* name, std::vector<std::size_t> sizes, auto body) {
    module->functions[name] = {name, module, std::move(sizes), body};
  };
  add("warpgauge_fingerprint", {8, 8}, fingerprint);
  add("warpgauge_find_pointers", {8, 8, 4, 8}, find_pointers);
  add("warpgauge_copy", {8}, copy);
  add("warpgauge_pause", {}, [](const Arguments&, unsigned) { return Word{0}; });
  add("increment", {8}, [](const Arguments& a, unsigned) {
    std::this_thread::sleep_for(std::chrono::milliseconds(kernel_milliseconds()));
    return word_at(a[0])++;
  });
  add("add", {8, 8}, [](const Arguments& a, unsigned) {
    word_at(a[0]) += a[1];
    return a[1];
  });
  add("set_cell", {8, 8}, [](const Arguments& a, unsigned) { return word_at(a[0]) = a[1]; });
  add("set_biased", {8, 8}, [](const Arguments& a, unsigned) { return word_at(a[0] - (Word{1} << 50U)) = a[1]; });
  add("through_structure", {16}, [](const Arguments& a, unsigned) { return (*reinterpret_cast<Word*>(a[0]))++; });
  add("ring", {8}, [](const Arguments& a, unsigned) {
    std::printf("rung at %d\n", static_cast<int>(word_at(~a[0])));
    return Word{1};
  });
  add("write_surface", {8}, [](const Arguments&, unsigned) { return Word{1}; });
  add("read_pid", {8}, [](const Arguments& a, unsigned) { return word_at(a[0]) = static_cast<Word>(getpid()); });
  add("through_table", {8}, [](const Arguments& a, unsigned) { return word_at(word_at(a[0]))++; });
  add("through_table_to_host", {8},
      [](const Arguments& a, unsigned) { return (*reinterpret_cast<Word*>(word_at(a[0])))++; });
  add("through_global", {8},
      [module](const Arguments& a, unsigned) { return (word_at(a[0]) = ++word_at(word_at(module->calls))) - 1; });
  add("count_call", {8},
      [module](const Arguments& a, unsigned) { return (word_at(a[0]) = ++word_at(module->calls)) - 1; });
  return module;
}

// A cubin cannot be run here, so an edited `set_cell` says by the name of a global how it differs: see
// programs/edited.cu.
void act_out_edit(CUmodule module, std::string_view cubin) {
  const auto says = [cubin](const char* word) {
    return cubin.find(std::string("stand_in_") + word) != std::string_view::npos;
  };
  CUfunc_st& kernel = module->functions.at("set_cell");
  if (says("idle")) kernel.body = [](const Arguments&, unsigned) { return Word{1}; };
  if (says("off_by_one")) kernel.body = [](const Arguments& a, unsigned) { return word_at(a[0]) = a[1] + 1; };
  if (says("fault")) kernel.body = [](const Arguments&, unsigned) { return word_at(0); };
  if (says("error")) kernel.body = [](const Arguments&, unsigned) { return Word{the<StickyError>().is_set = true}; };
  if (says("slow")) kernel.body = [](const Arguments&, unsigned) { return Word{sleep(3)}; };
  if (says("narrow")) kernel.parameter_sizes = {8, 4};
}

// The last few stay, so that a launch from one is caught. Older ones go, so that tests can see the collector's growth.
void shut_down(CUmodule module) {
  for (auto& entry : module->functions)
    entry.second.body = [](const Arguments&, unsigned) -> Word { crash("a launch from an unloaded module"); };
  auto& retired = the<std::deque<std::unique_ptr<CUmod_st>>>();
  retired.emplace_back(module);
  if (retired.size() <= 16) return;
  for (const auto& entry : retired.front()->functions) profilers_forget(entry.second);
  free_global(retired.front()->calls);
  retired.pop_front();
}

}  // namespace

void announce_use_of(const CUfunc_st& kernel) {
  if (kernel.module->cubin.pCubin != nullptr)
    announce_resource(CUPTI_CBID_RESOURCE_MODULE_PROFILED, current_context(), &kernel.module->cubin);
}

}  // namespace stand_in

using namespace stand_in;

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  if (must_fail(__func__, __builtin_return_address(0))) return CUDA_ERROR_UNKNOWN;
  *module = locked(make_module);
  if (std::string_view(static_cast<const char*>(image), 8) == ".version")
    act_out_edit(*module, static_cast<const char*>(image));
  if (std::memcmp(image, ELFMAG, SELFMAG) != 0) return CUDA_SUCCESS;
  const auto& elf = *static_cast<const Elf64_Ehdr*>(image);
  const std::size_t size = std::max(elf.e_shoff + std::size_t{elf.e_shnum} * elf.e_shentsize,
                                    elf.e_phoff + std::size_t{elf.e_phnum} * elf.e_phentsize);
  (*module)->cubin = {static_cast<std::uint32_t>((*module)->calls), size, static_cast<const char*>(image)};
  act_out_edit(*module, {static_cast<const char*>(image), size});
  announce_resource(CUPTI_CBID_RESOURCE_MODULE_LOADED, current_context(), &(*module)->cubin);
  return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule module) {
  const cuModuleUnload_params params{module};
  WITH_CALLBACKS(params, nullptr, {
    locked([module] { shut_down(module); });
    return CUDA_SUCCESS;
  });
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  DRIVER_ENTRY;
  *function = &module->functions.at(name);
  return CUDA_SUCCESS;
}

CUresult cuModuleGetGlobal(CUdeviceptr* address, size_t* size, CUmodule module, const char* name) {
  DRIVER_ENTRY;
  const std::string_view cubin(module->cubin.pCubin, module->cubin.cubinSize);
  *address = module->calls;
  *size = sizeof(Word);
  return std::string_view(name) == "calls" && cubin.find("calls") != std::string_view::npos ? CUDA_SUCCESS
                                                                                            : CUDA_ERROR_NOT_FOUND;
}

CUresult cuKernelGetFunction(CUfunction* /*function*/, CUkernel /*kernel*/) { return CUDA_ERROR_INVALID_HANDLE; }

CUresult cuFuncLoad(CUfunction /*function*/) {
  DRIVER_ENTRY;
  return CUDA_SUCCESS;
}

CUresult cuFuncGetName(const char** name, CUfunction function) {
  DRIVER_ENTRY;
  *name = function->name.c_str();
  return CUDA_SUCCESS;
}

CUresult cuFuncGetModule(CUmodule* module, CUfunction function) {
  DRIVER_ENTRY;
  *module = function->module;
  return CUDA_SUCCESS;
}

CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t* offset, size_t* size) {
  DRIVER_ENTRY;
  if (index >= function->parameter_sizes.size()) return CUDA_ERROR_INVALID_VALUE;
  *offset = index * sizeof(Word);
  *size = function->parameter_sizes[index];
  return CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction /*function*/, CUfunction_attribute /*attribute*/, int /*value*/) {
  return CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction /*function*/) {
  DRIVER_ENTRY;
  *value = attribute == CU_FUNC_ATTRIBUTE_NUM_REGS ? 16 : 0;
  return CUDA_SUCCESS;
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction /*function*/, int /*threads*/,
                                                     size_t /*shared*/) {
  DRIVER_ENTRY;
  *blocks = 32;
  return CUDA_SUCCESS;
}
