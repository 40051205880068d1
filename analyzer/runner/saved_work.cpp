#include "runner/saved_work.hpp"

#include <cstring>

#include "runner/mapped_memory.hpp"

namespace warpgauge {
namespace {

using Kind = RunnerEvent::Kind;
using Result = VariantOutcome::Result;

template <class Parameters>
Parameters parameters_in(const SavedWork::Step& step) {
  Parameters parameters{};
  std::memcpy(&parameters, step.node.data(), std::min(sizeof parameters, step.node.size()));
  return parameters;
}

// The buffers in which the program keeps its copies.
class OpenBuffers {
 public:
  OpenBuffers(CudaDevice& device, const std::vector<message::MeasureWork::Buffer>& buffers) : device_(device) {
    for (const auto& [memory, bytes] : buffers) {
      CUipcMemHandle handle{};
      std::memcpy(&handle, bytes.data(), std::min(sizeof handle, bytes.size()));
      here_[memory.base] = device.open_shared(handle, memory.size);
    }
  }
  OpenBuffers(const OpenBuffers&) = delete;
  OpenBuffers& operator=(const OpenBuffers&) = delete;
  ~OpenBuffers() {
    for (const auto& [there, here] : here_) log_failure([&, address = here] { device_.close_shared(address); });
  }

  [[nodiscard]] Address here(Address in_program) const {
    const auto [there, here] = *std::prev(here_.upper_bound(in_program));
    return here + (in_program - there);
  }

 private:
  CudaDevice& device_;
  std::map<Address, Address> here_;  // by their address in the program
};

class WorkRun {
 public:
  WorkRun(const SavedWork& work, Measuring& measuring, const OpenBuffers& buffers)
      : work_(work), measuring_(measuring), device_(measuring.resources().device) {
    for (const SavedWork::Piece& piece : work.pieces) {
      const Span chunk = chunks_.emplace_back(Span{piece.memory.base, piece.memory.size});
      inputs_.push_back({chunk.base, piece.copy != 0 ? buffers.here(piece.copy) : 0, chunk.size});
      // Replay then restores from the program's copy, and makes none of its own.
      if (piece.before != 0)
        adopted.push_back(measuring.resources().store.adopt(chunk, piece.before, inputs_.back().from));
    }
  }

  // Throws KernelRefused.
  void load(Gpu& gpu, Cubins& cubins) {
    for (const SavedWork::Step& step : work_.steps) {
      if (step.kind != SavedWork::Step::Kind::kernel) continue;
      if (!cubins.loaded.contains(step.module))
        cubins.loaded.try_emplace(step.module, gpu, cubins.waiting.at(step.module));
      const Module& module = cubins.loaded.at(step.module);
      const SavedCall& saved = step.call;
      LoadedKernel& kernel = kernels_.emplace_back(
          LoadedKernel{module.call(saved, saved.shape, {saved.arguments.begin(), saved.arguments.end()})});
      for (const SavedCall::Global& global : saved.globals) add_global(kernel, global, module);
    }
  }

  // It may differ from the program's result where others may have written, and where it differs from run to run.
  VariantOutcome verify(ParentLink& parent) {
    constexpr int most_runs = 5;
    std::vector<Fingerprint> first;
    std::set<std::size_t> wrong, varying;  // allocations
    for (int run = 0; run < most_runs; ++run) {
      if (run % 2 == 1) device_.evict_l2();
      parent.tell(Kind::launching);
      run_steps(false);
      const std::vector<Fingerprint> prints = device_.fingerprint(chunks_);
      parent.tell(Kind::ran);
      if (run == 0) first = prints;
      wrong.clear();
      for (std::size_t i = 0; i < prints.size(); ++i) {
        const SavedWork::Piece& piece = work_.pieces[i];
        if (prints[i] != first[i]) varying.insert(allocation_of(piece));
        if (prints[i] != piece.after && !piece.is_exposed) wrong.insert(allocation_of(piece));
        others_wrote_ = others_wrote_ || (run == 0 && prints[i] != piece.after && piece.is_exposed);
      }
      if (std::includes(varying.begin(), varying.end(), wrong.begin(), wrong.end())) return {};
    }
    return {Result::differs,
            concat("The allocation at 0x", hex_text(work_.allocations[*wrong.begin()].memory.base), " differs.")};
  }

  void measure() { run_steps(true); }

  std::vector<std::shared_ptr<const SavedChunk>> adopted;

 private:
  // A module's globals get new addresses here. The memory at their old ones is mapped too, for the pointers that lead
  // there, and the two are brought in step around each launch.
  struct LoadedKernel {
    KernelCall call;
    std::vector<Address> globals{};
    std::vector<Span> chunks{};  // of those
    std::vector<Copy> copies{};  // into each chunk
  };

  void add_global(LoadedKernel& kernel, const SavedCall::Global& global, const Module& module) {
    const Address here = module.address_of(global.name, global.memory.size);
    const auto holds_it = [&](const auto& allocation) { return allocation.memory.holds(global.memory.base); };
    if (here == 0 || std::none_of(work_.allocations.begin(), work_.allocations.end(), holds_it))
      throw KernelRefused(concat("Its global '", KernelName(global.name).demangled, "' was not copied."));
    measuring_.add_memory({here, global.memory.size});
    kernel.globals.push_back(here);
    append_chunks({here, global.memory.size}, kernel.chunks);
    for (const Span chunk : std::span(kernel.chunks).subspan(kernel.copies.size()))
      kernel.copies.push_back({chunk.base, global.memory.base + (chunk.base - here), chunk.size});
  }

  [[nodiscard]] std::size_t allocation_of(const SavedWork::Piece& piece) const {
    const auto holds_it = [&](const auto& allocation) { return allocation.memory.holds(piece.memory.base); };
    return static_cast<std::size_t>(std::find_if(work_.allocations.begin(), work_.allocations.end(), holds_it) -
                                    work_.allocations.begin());
  }

  void run_steps(bool measures) {
    device_.copy(inputs_);
    auto kernel = kernels_.begin();
    for (const SavedWork::Step& step : work_.steps) {
      if (step.kind == SavedWork::Step::Kind::kernel) {
        run_kernel(*kernel++, measures ? step.launch : std::nullopt);
      } else if (step.kind == SavedWork::Step::Kind::fill) {
        device_.fill(parameters_in<CUDA_MEMSET_NODE_PARAMS>(step));
      } else {
        const auto copy = parameters_in<CUDA_MEMCPY3D>(step);
        CU_CALL(cuMemcpy3DAsync, &copy, device_.stream());
      }
    }
  }

  void run_kernel(const LoadedKernel& kernel, std::optional<Launch> record) {
    device_.copy(kernel.copies);
    const std::vector<Fingerprint> before = device_.fingerprint(kernel.chunks);
    if (record && others_wrote_) {
      record->notes.push_back(
          {NoteCode::cpu_writes,
           "Its replay left other values in managed, pinned or shared memory than the program's launch did, as "
           "when a CPU thread writes there too. The program kept its own result."});
    }
    record ? measuring_.launch(kernel.call, *record, kernel.globals) : kernel.call.launch(device_.stream());
    const std::vector<Fingerprint> after = device_.fingerprint(kernel.chunks);
    std::vector<Copy> back;
    for (std::size_t i = 0; i < after.size(); ++i) {
      if (after[i] != before[i]) back.push_back({kernel.copies[i].from, kernel.copies[i].to, kernel.copies[i].size});
    }
    device_.copy(back);
  }

  const SavedWork& work_;
  Measuring& measuring_;
  CudaDevice& device_;
  std::vector<Span> chunks_;
  std::vector<Copy> inputs_;
  std::vector<LoadedKernel> kernels_;
  bool others_wrote_ = false;
};

}  // namespace

void measure_work(const message::MeasureWork& command, Gpu& gpu, Measuring& measuring, Cubins& cubins,
                  ParentLink& parent) {
  std::map<Address, SavedWork::Allocation> by_address;
  for (const SavedWork& work : command.works) {
    for (const SavedWork::Allocation& allocation : work.allocations) by_address[allocation.memory.base] = allocation;
    for (const ByteRange temporary : work.temporaries) by_address[temporary.base] = {temporary};
  }
  std::vector<ByteRange> all, pinned;
  for (const auto& [base, allocation] : by_address) {
    all.push_back(allocation.memory);
    if (allocation.is_pinned) pinned.push_back(allocation.memory);
  }
  // Before anything of ours takes an address.
  MappedMemory memory(gpu, all, pinned);
  measuring.begin(command.request, command.budget_spent, 1);
  memory.map();
  for (const auto& [base, allocation] : by_address) measuring.add_memory(allocation.memory, allocation.object);
  const OpenBuffers buffers(measuring.resources().device, command.buffers);

  std::vector<std::shared_ptr<const SavedChunk>> adopted;
  std::size_t next = 0;
  for (; next < command.works.size() && measuring.can_go_on(); ++next) {
    parent.tell(Kind::checking, next);
    WorkRun run(command.works[next], measuring, buffers);
    append(adopted, run.adopted);
    VariantOutcome outcome;
    try {
      run.load(gpu, cubins);
      outcome = run.verify(parent);
    } catch (const KernelRefused& refused) {
      outcome = {Result::failed, refused.what()};
    }
    parent.send(RunnerEvent{Kind::outcome, next, outcome});
    if (outcome.result == Result::identical) run.measure();
  }
  measuring.end();
  if (next < command.works.size()) throw NeedsNewProcess("");
}

}  // namespace warpgauge
