#include "runner/measuring.hpp"

#include "collect/cupti/counters/instruction_profilers.hpp"

namespace warpgauge {

Measuring::Measuring(Gpu& gpu, Reporter& parent) : gpu_(gpu), parent_(parent) {
  gpu.process.modules.publish_to([&parent](const message::Cubin& cubin) { parent.send(cubin); });
}

void Measuring::begin(const Request& request, double budget_spent, std::size_t window) {
  // CUPTI samples only what has never run unsampled, and takes one list of SASS metrics in a process.
  if (session_ && (request.sample || request.instruction_counters != request_.instruction_counters))
    throw NeedsNewProcess("");
  if (request.sample) enable_sampling(gpu_.context);
  if (session_ && (request.candidate_counters != request_.candidate_counters || !session_->serves_the_same_plan())) {
    session_->release(all_but_contexts | held_contexts);
    session_.reset();
  }
  request_ = request;
  request_.defer = request_.defer_first = true;
  request_.prefers_runner = request_.experiments = request_.probes_addresses = false;
  if (!session_) session_.emplace(request_, parent_, gpu_.process);
  session_->budget() = TimeBudget(request.budget_seconds, budget_spent);
  active_ = &session_->activate(gpu_.context);
  active_->counters->expect_window(request.evict_l2 ? window : 1);
}

void Measuring::add_memory(ByteRange memory, Address object) {
  gpu_.process.memory.add(memory.base, {.size = memory.size, .context = gpu_.context, .object = object});
  added_.push_back(memory.base);
}

void Measuring::launch(KernelCall call, Launch record, const std::vector<Address>& globals) {
  const auto kernel = std::make_shared<CudaKernel>(std::move(call), std::move(record), active_->device, gpu_.process);
  kernel->roots = kernel->call.words();
  kernel->argument_words = kernel->roots.size();
  append(kernel->roots, globals);
  active_->measurer->before(kernel);
  kernel->launch();
  active_->measurer->after("");
}

bool Measuring::can_go_on() const { return !request_.sample || active_->sampler->available(); }

// Buffers that stayed could lie where the next command's memory must.
void Measuring::end() {
  active_->measurer->flush();
  for (const Address base : std::exchange(added_, {})) gpu_.process.memory.remove(base);
  session_->release(held_memory);
  session_->wait_for_preparation();
}

bool Measuring::reserve_gpu() {
  if (session_) session_->activate(gpu_.context).counters->reserve();
  return session_.has_value();
}

void Measuring::release_counters(bool only_if_wanted) {
  if (session_ && (session_->held() & held_counters) != 0 && (!only_if_wanted || session_->wanted_by_others()))
    session_->release(held_counters);
}

}  // namespace warpgauge
