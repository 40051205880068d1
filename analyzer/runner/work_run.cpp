#include "runner/work_run.hpp"

#include <cstring>

namespace warpgauge {
namespace {

template <class Parameters>
Parameters parameters_in(const SavedWork::Step& step) {
  Parameters parameters{};
  std::memcpy(&parameters, step.node.data(), std::min(sizeof parameters, step.node.size()));
  return parameters;
}

}  // namespace

OpenBuffers::OpenBuffers(CudaDevice& device, const std::vector<message::MeasureWork::Buffer>& buffers)
    : device_(device) {
  for (const auto& [memory, bytes] : buffers) {
    CUipcMemHandle handle{};
    std::memcpy(&handle, bytes.data(), std::min(sizeof handle, bytes.size()));
    here_[memory.base] = device.open_shared(handle, memory.size);
  }
}

OpenBuffers::~OpenBuffers() {
  for (const auto& [there, here] : here_) log_failure([&, address = here] { device_.close_shared(address); });
}

Address OpenBuffers::here(Address in_program) const {
  const auto [there, here] = *std::prev(here_.upper_bound(in_program));
  return here + (in_program - there);
}

WorkRun::WorkRun(const SavedWork& saved, CudaDevice& on, const OpenBuffers& buffers) : work(saved), device(on) {
  for (const SavedWork::Piece& piece : work.pieces) {
    const Span chunk = chunks.emplace_back(Span{piece.memory.base, piece.memory.size});
    inputs.push_back({chunk.base, piece.copy != 0 ? buffers.here(piece.copy) : 0, chunk.size});
  }
}

void WorkRun::load(Gpu& gpu, Cubins& cubins) {
  for (const SavedWork::Step& step : work.steps) {
    if (step.kind != SavedWork::Step::Kind::kernel) continue;
    if (!cubins.loaded.contains(step.module)) cubins.loaded.try_emplace(step.module, gpu, cubins.bytes.at(step.module));
    kernels.push_back(kernel_in(cubins.loaded.at(step.module), step.call));
  }
}

LoadedKernel WorkRun::kernel_in(const Module& module, const SavedCall& saved) const {
  LoadedKernel kernel{module.call(saved, saved.shape, {saved.arguments.begin(), saved.arguments.end()})};
  for (const SavedCall::Global& global : saved.globals) {
    const Address here = module.address_of(global.name, global.memory.size);
    const auto holds_it = [&](const auto& allocation) { return allocation.memory.holds(global.memory.base); };
    if (here == 0 || std::none_of(work.allocations.begin(), work.allocations.end(), holds_it))
      throw KernelRefused(concat("Its global '", KernelName(global.name).demangled, "' was not copied."));
    append_chunks(kernel.globals.emplace_back(Span{here, global.memory.size}), kernel.chunks);
    for (const Span chunk : std::span(kernel.chunks).subspan(kernel.copies.size()))
      kernel.copies.push_back({chunk.base, global.memory.base + (chunk.base - here), chunk.size});
  }
  return kernel;
}

VariantOutcome WorkRun::verify(ParentLink& parent) {
  constexpr int most_runs = 5;
  std::vector<Fingerprint> first;
  std::set<std::size_t> wrong, varying;  // allocations
  for (int run = 0; run < most_runs; ++run) {
    if (run % 2 == 1) device.evict_l2();
    parent.tell(RunnerEvent::Kind::launching);
    run_steps(nullptr);
    const std::vector<Fingerprint> prints = device.fingerprint(chunks);
    parent.tell(RunnerEvent::Kind::ran);
    if (run == 0) first = prints;
    wrong.clear();
    for (std::size_t i = 0; i < prints.size(); ++i) {
      const SavedWork::Piece& piece = work.pieces[i];
      if (prints[i] != first[i]) varying.insert(allocation_of(piece));
      if (prints[i] != piece.after && !piece.is_exposed) wrong.insert(allocation_of(piece));
      others_wrote_ = others_wrote_ || (run == 0 && prints[i] != piece.after && piece.is_exposed);
    }
    if (std::includes(varying.begin(), varying.end(), wrong.begin(), wrong.end())) return {};
  }
  return {VariantOutcome::Result::differs,
          concat("The allocation at 0x", hex_text(work.allocations[*wrong.begin()].memory.base), " differs.")};
}

void WorkRun::measure(Measuring& measuring) {
  for (const LoadedKernel& kernel : kernels) {
    for (const Span global : kernel.globals) measuring.add_memory({global.base, global.size});
  }
  run_steps(&measuring);
}

double WorkRun::time(const LoadedKernel& kernel, bool evicts_l2, Seconds bound) {
  device.copy(kernel.copies);
  if (evicts_l2) device.evict_l2();
  device.start_timer();
  try {
    kernel.call.launch(device.stream());
  } catch (const DeviceError& error) {
    throw KernelRefused(concat("The driver refuses the launch: ", error.failure, '.'));
  }
  try {
    device.stop_timer();
    if (!device.wait_idle(bound)) throw KernelBroke("It did not end.");
  } catch (const DeviceError& error) {
    throw KernelBroke(concat("It failed: ", error.failure, '.'));
  }
  return device.read_timer();
}

std::size_t WorkRun::allocation_of(const SavedWork::Piece& piece) const {
  const auto holds_it = [&](const auto& allocation) { return allocation.memory.holds(piece.memory.base); };
  return static_cast<std::size_t>(std::find_if(work.allocations.begin(), work.allocations.end(), holds_it) -
                                  work.allocations.begin());
}

void WorkRun::run_steps(Measuring* measuring) {
  device.copy(inputs);
  auto kernel = kernels.begin();
  for (const SavedWork::Step& step : work.steps) {
    if (step.kind == SavedWork::Step::Kind::kernel) {
      run_kernel(*kernel++, step.launch, measuring);
    } else if (step.kind == SavedWork::Step::Kind::fill) {
      device.fill(parameters_in<CUDA_MEMSET_NODE_PARAMS>(step));
    } else {
      const auto copy = parameters_in<CUDA_MEMCPY3D>(step);
      CU_CALL(cuMemcpy3DAsync, &copy, device.stream());
    }
  }
}

void WorkRun::run_kernel(const LoadedKernel& kernel, std::optional<Launch> record, Measuring* measuring) {
  device.copy(kernel.copies);
  const std::vector<Fingerprint> before = device.fingerprint(kernel.chunks);
  if (record && others_wrote_) {
    record->notes.push_back(
        {NoteCode::cpu_writes,
         "Its replay left other values in managed, pinned or shared memory than the program's launch did, as "
         "when a CPU thread writes there too. The program kept its own result."});
  }
  std::vector<Address> globals;
  for (const Span global : kernel.globals) globals.push_back(global.base);
  record&& measuring != nullptr ? measuring->launch(kernel.call, *record, globals)
                                : kernel.call.launch(device.stream());
  const std::vector<Fingerprint> after = device.fingerprint(kernel.chunks);
  std::vector<Copy> back;
  for (std::size_t i = 0; i < after.size(); ++i) {
    if (after[i] != before[i]) back.push_back({kernel.copies[i].from, kernel.copies[i].to, kernel.copies[i].size});
  }
  device.copy(back);
}

}  // namespace warpgauge
