#include "runner/stage.hpp"

#include <sys/mman.h>

#include <cstring>

namespace warpgauge {
namespace {

// The driver keeps to a wanted address on these boundaries.
constexpr std::uint64_t reservation_grain = std::uint64_t{32} << 20U;

void refuse_unless(CUresult result, const char* what) {
  if (result != CUDA_SUCCESS) throw VariantRefused(concat(what, " (", describe(result), ")."));
}

std::string sizes_text(const std::vector<ByteRange>& parameters) {
  Strings sizes;
  for (const ByteRange parameter : parameters) sizes.push_back(concat(parameter.size));
  return concat('(', join(sizes, ", "), ')');
}

}  // namespace

Stage::Stage(const CapsuleFile& file, const Layout& layout)
    : capsule_(file.capsule),
      layout_(layout),
      cubin_(file.cubin()),
      reservations_(rounded_out(capsule_.allocations, reservation_grain)),
      is_constant_(layout.blocks.size()) {
  // Looking first spares a start of CUDA. The addresses must not be held meanwhile: the driver grants none that
  // were in use when it started.
  for (const auto& [base, size] : reservations_) {
    void* const found =
        mmap(reinterpret_cast<void*>(base), size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    munmap(found, size);
    if (found != reinterpret_cast<void*>(base)) throw AddressesTaken();
  }
  open_gpu();
  map_memory();
}

void Stage::open_gpu() {
  CU_CALL(cuInit, 0);
  int count = 0;
  CU_CALL(cuDeviceGetCount, &count);
  Strings found;
  for (device_ = 0; device_ < count; ++device_) {
    int major = 0;
    int minor = 0;
    CU_CALL(cuDeviceGetAttribute, &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device_);
    CU_CALL(cuDeviceGetAttribute, &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device_);
    if (concat(major, '.', minor) == capsule_.compute_capability) break;
    add_once(found, concat(major, '.', minor));
  }
  if (device_ == count) {
    throw MeasureError(concat("the capsule holds code for compute capability ", capsule_.compute_capability, " (",
                              capsule_.device, "), and this machine has ", join(found, " and "),
                              "; lift the launch again here"));
  }
  CUcontext context = nullptr;
  CU_CALL(cuDevicePrimaryCtxRetain, &context, device_);
  CU_CALL(cuCtxPushCurrent, context);
}

void Stage::map_memory() {
  for (const auto& [base, size] : reservations_) {
    CUdeviceptr reserved = 0;
    CU_CALL(cuMemAddressReserve, &reserved, size, 0, base, 0);
    debug_log("asked for ", size, " bytes at 0x", hex_text(base), ", and got 0x", hex_text(reserved));
    if (reserved != base) throw AddressesTaken();
  }
  CUmemAllocationProp properties{};
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location = {CU_MEM_LOCATION_TYPE_DEVICE, device_};
  const CUmemAccessDesc access{properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  for (const auto& [memory, offset, global] : layout_.blocks) {
    if (!global.empty()) continue;
    CUmemGenericAllocationHandle handle = 0;
    const CUresult created = CU_TRY(cuMemCreate, &handle, memory.size, &properties, 0);
    if (created == CUDA_ERROR_OUT_OF_MEMORY)
      throw MeasureError(concat("the GPU has too little free memory for the capsule's ", layout_.size >> 20U, " MiB"));
    check(created, "cuMemCreate");
    CU_CALL(cuMemMap, memory.base, memory.size, 0, handle, 0);
    CU_CALL(cuMemSetAccess, memory.base, memory.size, &access, 1);
  }
}

// No module is unloaded, since the collector may still replay its kernel.
Stage::Loaded Stage::load(const Variant& variant) const {
  // The driver may read a cubin again when it first launches a kernel of it.
  const std::string& cubin =
      variant.cubin.empty() ? cubin_ : *new std::string(read_file(variant.cubin, std::size_t{1} << 30U));
  CUmodule module = nullptr;
  Loaded loaded;
  refuse_unless(CU_TRY(cuModuleLoadData, &module, cubin.data()), "The driver cannot load its code");
  refuse_unless(CU_TRY(cuModuleGetFunction, &loaded.function, module, variant.shape.mangled.c_str()),
                "The driver cannot find the kernel");

  std::vector<ByteRange> parameters;
  for (std::size_t offset = 0, size = 0;
       CU_TRY(cuFuncGetParamInfo, loaded.function, parameters.size(), &offset, &size) == CUDA_SUCCESS;)
    parameters.push_back({offset, size});
  if (parameters != capsule_.parameters) {
    throw VariantRefused(concat("Its parameter list has changed: its parameters have ", sizes_text(parameters),
                                " bytes, and the capsule's ", sizes_text(capsule_.parameters), '.'));
  }
  // The driver refuses one that the code itself fixes, and a size that is too large shows at the launch.
  for (const auto& [id, value] : capsule_.function_attributes)
    CU_TRY(cuFuncSetAttribute, loaded.function, static_cast<CUfunction_attribute>(id), value);
  CU_TRY(cuFuncSetAttribute, loaded.function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
         static_cast<int>(variant.shape.dynamic_shared));

  for (const auto& [memory, offset, global] : layout_.blocks) {
    CUdeviceptr address = memory.base;
    std::size_t size = memory.size;
    const bool exists =
        global.empty() || CU_TRY(cuModuleGetGlobal, &address, &size, module, global.c_str()) == CUDA_SUCCESS;
    loaded.addresses.push_back(exists && size == memory.size ? address : 0);
  }
  return loaded;
}

void Stage::relocate(std::span<char> bytes, const Loaded& loaded, Way way) const {
  for (std::size_t at = 0; at + sizeof(Address) <= bytes.size(); at += sizeof(Address)) {
    Address word = 0;
    std::memcpy(&word, &bytes[at], sizeof word);
    for (std::size_t i = layout_.blocks.size(); word != 0 && i-- > 0 && !layout_.blocks[i].global.empty();) {
      const ByteRange home = layout_.blocks[i].memory;
      const auto [from, to] =
          way == Way::to_runner ? std::pair(home.base, loaded.addresses[i]) : std::pair(loaded.addresses[i], home.base);
      if (loaded.addresses[i] == 0 || !ByteRange{from, home.size}.holds(word)) continue;
      word += to - from;
      std::memcpy(&bytes[at], &word, sizeof word);
      break;
    }
  }
}

void Stage::read_block(std::size_t index, const Loaded& loaded, std::span<char> to) const {
  CU_CALL(cuMemcpyDtoH, to.data(), loaded.addresses[index], to.size());
  if (!layout_.blocks[index].global.empty()) relocate(to, loaded, Way::to_program);
}

void Stage::find_constant_globals(const Image& before, const Image& after) {
  if (capsule_.globals.empty()) return;
  const Loaded original = load({"", capsule_.shape});
  for (std::size_t i = 0; i < layout_.blocks.size(); ++i) {
    const auto& [memory, offset, global] = layout_.blocks[i];
    if (global.empty() || original.addresses[i] == 0) continue;
    std::string initial(memory.size, '\0');
    read_block(i, original, initial);
    is_constant_[i] = before.view({offset, memory.size}) == initial && after.view({offset, memory.size}) == initial;
  }
}

void Stage::launch(const Loaded& loaded, const KernelShape& shape) const {
  std::vector<char> arguments(capsule_.arguments.begin(), capsule_.arguments.end());
  relocate(arguments, loaded, Way::to_runner);
  std::vector<void*> parameters;
  for (const ByteRange parameter : capsule_.parameters) parameters.push_back(arguments.data() + parameter.base);
  std::vector<CUlaunchAttribute> attributes(capsule_.launch_attributes.size());
  for (std::size_t i = 0; i < attributes.size(); ++i) {
    const auto& [id, value] = capsule_.launch_attributes[i];
    attributes[i].id = static_cast<CUlaunchAttributeID>(id);
    std::memcpy(&attributes[i].value, value.data(), std::min(value.size(), sizeof attributes[i].value));
  }
  const auto& [name, grid, block, shared] = shape;
  const CUlaunchConfig config{grid[0],
                              grid[1],
                              grid[2],
                              block[0],
                              block[1],
                              block[2],
                              static_cast<unsigned>(shared),
                              nullptr,
                              attributes.data(),
                              static_cast<unsigned>(attributes.size())};
  refuse_unless(
      CU_TRY(cuLaunchKernelEx, &config, loaded.function, parameters.empty() ? nullptr : parameters.data(), nullptr),
      "The driver refuses the launch; its grid, block, registers or shared memory may be too large");
}

void Stage::run(const Variant& variant, const Image& start, Image* result) {
  const Loaded loaded = load(variant);
  const auto is_used = [&](std::size_t i) { return loaded.addresses[i] != 0 && !is_constant_[i]; };
  lacking_globals.clear();
  for (std::size_t i = 0; i < layout_.blocks.size(); ++i) {
    const auto& [memory, offset, global] = layout_.blocks[i];
    if (loaded.addresses[i] == 0 && !is_constant_[i]) lacking_globals.push_back(KernelName(global).demangled);
    std::string_view bytes = start.view({offset, memory.size});
    std::string relocated(global.empty() ? "" : bytes);
    relocate(relocated, loaded, Way::to_runner);
    if (!global.empty()) bytes = relocated;
    if (is_used(i)) CU_CALL(cuMemcpyHtoD, loaded.addresses[i], bytes.data(), bytes.size());
  }
  on_step(RunnerEvent::Kind::launching);
  launch(loaded, variant.shape);
  check(CU_TRY(cuCtxSynchronize), "the kernel");
  on_step(RunnerEvent::Kind::ran);
  for (std::size_t i = 0; i < layout_.blocks.size() && result != nullptr; ++i) {
    const ByteRange range{layout_.blocks[i].offset, layout_.blocks[i].memory.size};
    const std::span<char> to = result->bytes().subspan(range.base, range.size);
    is_used(i) ? read_block(i, loaded, to) : (void)start.view(range).copy(to.data(), to.size());
  }
}

}  // namespace warpgauge
