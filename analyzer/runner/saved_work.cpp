#include "runner/saved_work.hpp"

#include "runner/mapped_memory.hpp"

namespace warpgauge {
namespace {

using Allocations = std::map<Address, SavedWork::Allocation>;

Allocations allocations_of(const message::MeasureWork& command) {
  Allocations by_address;
  for (const SavedWork& work : command.works) {
    for (const SavedWork::Allocation& allocation : work.allocations) by_address[allocation.memory.base] = allocation;
    for (const ByteRange temporary : work.temporaries) by_address[temporary.base] = {temporary};
  }
  return by_address;
}

// Call it before anything of ours takes an address.
MappedMemory reserve(Gpu& gpu, const Allocations& allocations) {
  std::vector<ByteRange> all, pinned;
  for (const auto& [base, allocation] : allocations) {
    all.push_back(allocation.memory);
    if (allocation.is_pinned) pinned.push_back(allocation.memory);
  }
  return {gpu, all, pinned};
}

bool gives_the_programs_result(WorkRun& run, std::size_t index, Gpu& gpu, Cubins& cubins, ParentLink& parent) {
  parent.tell(RunnerEvent::Kind::checking, index);
  VariantOutcome outcome;
  try {
    run.load(gpu, cubins);
    outcome = run.verify(parent);
  } catch (const KernelRefused& refused) {
    outcome = {VariantOutcome::Result::failed, refused.what()};
  }
  parent.send(RunnerEvent{RunnerEvent::Kind::outcome, index, outcome});
  return outcome.result == VariantOutcome::Result::identical;
}

}  // namespace

void measure_work(const message::MeasureWork& command, Gpu& gpu, Measuring& measuring, Cubins& cubins,
                  ParentLink& parent) {
  const Allocations allocations = allocations_of(command);
  MappedMemory memory = reserve(gpu, allocations);
  measuring.begin(command.request, command.budget_spent, 1);
  memory.map();
  for (const auto& [base, allocation] : allocations) measuring.add_memory(allocation.memory, allocation.object);
  const OpenBuffers buffers(measuring.resources().device, command.buffers);

  std::vector<std::shared_ptr<const SavedChunk>> adopted;
  std::size_t next = 0;
  for (; next < command.works.size() && measuring.can_go_on(); ++next) {
    WorkRun run(command.works[next], measuring.resources().device, buffers);
    // Replay then restores from the program's copies, and makes none of its own.
    for (std::size_t i = 0; i < run.chunks.size(); ++i) {
      if (const Fingerprint before = run.work.pieces[i].before; before != 0)
        adopted.push_back(measuring.resources().store.adopt(run.chunks[i], before, run.inputs[i].from));
    }
    if (gives_the_programs_result(run, next, gpu, cubins, parent)) run.measure(measuring);
  }
  measuring.end();
  if (next < command.works.size()) throw NeedsNewProcess("");
}

void study_work(const message::MeasureWork& command, Gpu& gpu, Measuring& measuring, Cubins& cubins, ParentLink& parent,
                const Study& study) {
  MappedMemory memory = reserve(gpu, allocations_of(command));
  std::optional<GpuLock> lock;
  if (!command.holds_gpu_lock && !measuring.reserve_gpu()) lock.emplace(gpu_lock_file(command.device)).acquire([] {});
  memory.map();
  gpu.process.contexts.add(gpu.context);
  CudaDevice device(gpu.context, gpu.process);
  const OpenBuffers buffers(device, command.buffers);
  for (std::size_t i = 0; i < command.works.size(); ++i) {
    WorkRun run(command.works[i], device, buffers);
    if (gives_the_programs_result(run, i, gpu, cubins, parent))
      study(run, cubins.bytes.at(run.work.steps.front().module));
  }
}

}  // namespace warpgauge
