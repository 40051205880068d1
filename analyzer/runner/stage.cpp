#include "runner/stage.hpp"

#include <cstring>

namespace warpgauge {

std::unique_ptr<Gpu> open_gpu_for(const Capsule& capsule) {
  MappedMemory::require_free(capsule.allocations);
  const auto fits = [&capsule](const DeviceInfo& device) {
    return device.compute_capability == capsule.compute_capability;
  };
  return std::make_unique<Gpu>(fits, [&capsule](const std::vector<DeviceInfo>& devices) {
    Strings found;
    for (const DeviceInfo& device : devices) add_once(found, device.compute_capability);
    return concat("the capsule holds code for compute capability ", capsule.compute_capability, " (", capsule.device,
                  "), and this machine has ", join(found, " and "), "; lift the launch again here");
  });
}

Stage::Stage(const CapsuleFile& file, const Layout& layout, Gpu& gpu)
    : capsule_(file.capsule),
      layout_(layout),
      gpu_(gpu),
      cubin_(file.cubin()),
      memory_(gpu, capsule_.allocations, capsule_.pinned),
      is_constant_(layout.blocks.size()) {}

Stage::Loaded Stage::load(const Variant& variant) const {
  Loaded loaded{
      std::make_unique<Module>(gpu_, variant.cubin.empty() ? cubin_ : read_file(variant.cubin, std::size_t{1} << 30U))};
  for (const auto& [memory, offset, global] : layout_.blocks)
    loaded.addresses.push_back(global.empty() ? memory.base : loaded.module->address_of(global, memory.size));
  return loaded;
}

bool Stage::is_used(std::size_t block, const Loaded& loaded) const {
  return loaded.addresses[block] != 0 && !is_constant_[block];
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

KernelCall Stage::prepare(const Variant& variant, const Loaded& loaded, const Image& start) {
  std::vector<char> arguments(capsule_.arguments.begin(), capsule_.arguments.end());
  relocate(arguments, loaded, Way::to_runner);
  KernelCall call = loaded.module->call(capsule_, variant.shape, std::move(arguments));
  memory_.map();
  lacking_globals.clear();
  for (std::size_t i = 0; i < layout_.blocks.size(); ++i) {
    const auto& [memory, offset, global] = layout_.blocks[i];
    if (loaded.addresses[i] == 0 && !is_constant_[i]) lacking_globals.push_back(KernelName(global).demangled);
    std::string_view bytes = start.view({offset, memory.size});
    std::string relocated(global.empty() ? "" : bytes);
    relocate(relocated, loaded, Way::to_runner);
    if (!global.empty()) bytes = relocated;
    if (is_used(i, loaded)) CU_CALL(cuMemcpyHtoD, loaded.addresses[i], bytes.data(), bytes.size());
  }
  return call;
}

void Stage::measure(const message::MeasureVariants& command, const Image& start, Measuring& measuring) {
  const Request& request = command.request;
  measuring.begin(request, 0, request.selection.count);
  for (const ByteRange allocation : capsule_.allocations) measuring.add_memory(allocation);
  std::vector<Loaded> all;
  for (const Variant& variant : command.variants) {
    const Loaded& loaded = all.emplace_back(load(variant));
    std::vector<Address> globals;
    for (const ByteRange global : loaded.module->globals())
      measuring.add_memory({globals.emplace_back(global.base), global.size});
    const auto& [name, grid, block, shared] = variant.shape;
    measuring.launch(prepare(variant, loaded, start),
                     {.sequence = request.first_sequence + all.size() - 1,
                      .device = static_cast<std::uint32_t>(gpu_.device),
                      .mangled = name,
                      .grid = grid,
                      .block = block,
                      .dynamic_shared = shared,
                      .pointers = capsule_.pointers,
                      .replay_mode = "kernel",
                      .cache_control = "all"},
                     globals);
  }
  measuring.end();
}

void Stage::run(const Variant& variant, const Image& start, Image* result) {
  const Loaded loaded = load(variant);
  const KernelCall call = prepare(variant, loaded, start);
  on_step(message::RunnerEvent::Kind::launching);
  try {
    call.launch(nullptr);
  } catch (const DeviceError& error) {
    on_step(message::RunnerEvent::Kind::ran);
    throw KernelRefused(
        concat("The driver refuses the launch; its grid, block, registers or shared memory may be too large (",
               error.what(), ")."));
  }
  check(CU_TRY(cuCtxSynchronize), "the kernel");
  on_step(message::RunnerEvent::Kind::ran);
  for (std::size_t i = 0; i < layout_.blocks.size() && result != nullptr; ++i) {
    const ByteRange range{layout_.blocks[i].offset, layout_.blocks[i].memory.size};
    const std::span<char> to = result->bytes().subspan(range.base, range.size);
    is_used(i, loaded) ? read_block(i, loaded, to) : (void)start.view(range).copy(to.data(), to.size());
  }
}

}  // namespace warpgauge
