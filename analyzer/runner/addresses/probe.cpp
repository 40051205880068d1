#include "runner/addresses/probe.hpp"

#include <array>

#include "runner/addresses/tally.hpp"

namespace warpgauge {
namespace {

using At = Sanitizer::At;

std::vector<ArrayRecord> arrays_of(const SavedWork::Step& step) {
  const std::span<const char> arguments(reinterpret_cast<const char*>(step.call.arguments.data()),
                                        step.call.arguments.size());
  std::vector<ArrayRecord> arrays;
  for (const ArgumentPointer& pointer : step.launch->pointers) {
    if (pointer.offset + sizeof(Address) <= arguments.size())
      arrays.push_back({pointer.offset, word_at(arguments, pointer.offset), pointer.bytes});
  }
  for (ArrayRecord& array : arrays) {
    for (const ArrayRecord& other : arrays) {
      if (other.address > array.address) array.size = std::min(array.size, other.address - array.address);
    }
  }
  return arrays;
}

class AddressProbe {
 public:
  AddressProbe(WorkRun& run, const std::string& cubin, const Request& request, Sanitizer& sanitizer, Gpu& gpu,
               ParentLink& parent)
      : run_(run), cubin_(cubin), request_(request), sanitizer_(sanitizer), gpu_(gpu), parent_(parent) {}

  void run() {
    parent_.send(message::Progress{concat(KernelName(step_.call.shape.mangled).brief, ": recording addresses")});
    try {
      if (plan_.module != step_.module) throw KernelRefused("Several cubins have a kernel of its name.");
      Addresses addresses = accesses();
      if (plan_.times_blocks) addresses.blocks = blocks();
      parent_.send(message::AddressesDone{step_.launch->sequence, std::move(addresses)});
    } catch (const KernelRefused& refused) {
      give_up(refused.what());
    } catch (const Skip& skip) {
      give_up(skip.problem.detail);
    }
    debug_log("the addresses are recorded");
  }

 private:
  void give_up(const std::string& why) {
    parent_.send(message::LaunchNote{step_.launch->sequence, {NoteCode::no_addresses, why}});
  }

  Addresses accesses() {
    const std::string& name = step_.call.shape.mangled;
    std::vector<Sanitizer::Hook> hooks{{At::global, "on_global"},
                                       {At::shared, "on_shared"},
                                       {At::local, "on_local"},
                                       {At::async_copy, "on_async_copy"},
                                       {At::matrix, "on_matrix"}};
    if (!plan_.markers.empty()) hooks.push_back({At::shuffle, "on_shuffle"});
    Tally tally(run_.device);
    const Module module(gpu_, with_patches(cubin_, name, plan_.patches));
    const LoadedKernel kernel = run_.kernel_in(module, step_.call);
    sanitizer_.instrument(module, hooks, kernel.call.function, tally.address());
    std::vector<ByteRange> memory;
    for (const SavedWork::Allocation& allocation : run_.work.allocations) memory.push_back(allocation.memory);
    for (const Span global : kernel.globals) memory.push_back({global.base, global.size});
    tally.prepare_accesses(sanitizer_.code_of(module, name), plan_, std::move(memory));
    time(kernel);
    return tally.read_accesses(plan_, arrays_of(step_));
  }

  // Empty if timing them changes the kernel's duration too much for the times to mean anything.
  std::vector<BlockRun> blocks() {
    constexpr double most_slowdown = 1.1;
    constexpr std::array<Sanitizer::Hook, 2> hooks{
        {{At::block_start, "on_block_start"}, {At::block_end, "on_block_end"}}};
    const Dim3& grid = step_.call.shape.grid;
    const std::size_t count = std::size_t{grid[0]} * grid[1] * grid[2];
    Tally tally(run_.device);
    const Module module(gpu_, cubin_);
    const LoadedKernel kernel = run_.kernel_in(module, step_.call);
    sanitizer_.instrument(module, hooks, kernel.call.function, tally.address());
    tally.prepare_blocks(count);
    time(kernel);  // it loads the code
    const double plain = time(run_.kernels.front());
    return time(kernel) < most_slowdown * plain ? tally.read_blocks(count) : std::vector<BlockRun>();
  }

  double time(const LoadedKernel& kernel) {
    run_.device.copy(run_.inputs);
    try {
      return run_.time(kernel, request_.evict_l2, Seconds(request_.timeout_seconds));
    } catch (const KernelBroke& broke) {
      give_up(broke.what());
      parent_.tell(RunnerEvent::Kind::needs_new_process);
      std::_Exit(0);
    }
  }

  WorkRun& run_;
  const std::string& cubin_;
  const Request& request_;
  Sanitizer& sanitizer_;
  Gpu& gpu_;
  ParentLink& parent_;
  const SavedWork::Step& step_ = run_.work.steps.front();
  const AddressPlan& plan_ = step_.addresses;
};

}  // namespace

void probe_addresses(WorkRun& run, const std::string& cubin, const Request& request, Sanitizer& sanitizer, Gpu& gpu,
                     ParentLink& parent) {
  AddressProbe(run, cubin, request, sanitizer, gpu, parent).run();
}

}  // namespace warpgauge
