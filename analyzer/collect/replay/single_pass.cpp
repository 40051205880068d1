#include "collect/replay/single_pass.hpp"

#include <utility>

#include "collect/probes/results.hpp"

namespace warpgauge {

InstructionProfiler* SinglePass::profiler() {
  if (request_.sample) return &hardware_.sampler;
  return request_.count_instructions ? &hardware_.instruction_counter : nullptr;
}

void SinglePass::report_done() { reporter_.send(message::LaunchDone{std::exchange(kernel_, nullptr)->record}); }

template <class Step>
void SinglePass::attempt(Step step) {
  Launch& record = kernel_->record;
  try {
    step();
    return;
  } catch (const Skip& skip) {
    record.fail(Status::skipped, skip.problem);
  } catch (const std::exception& error) {
    record.fail(Status::partial, problem_from(error, "Measuring failed"));
  }
  hardware_.counters.abandon();
  if (profiler() != nullptr) profiler()->close();
  report_done();
}

void SinglePass::before(std::shared_ptr<Kernel> kernel) {
  kernel_ = std::move(kernel);
  reporter_.send(message::LaunchBegun{kernel_->record});
  attempt([this] {
    const bool is_closed = kernel_->record.is_closed();
    const Strings counters = is_closed ? without_patching(hardware_.counters.plan().counters) : Strings();
    // A closed library's kernel gets no samples, no instruction counts and no counter that patches it, so some runs
    // have nothing for it.
    if (is_closed &&
        (profiler() != nullptr || counters.empty() || request_.pass >= hardware_.counters.passes_for(counters)))
      return report_done();
    const Seconds bound(request_.timeout_seconds);
    await_earlier_work(hardware_.device, bound);
    hardware_.counters.reserve();
    reporter_.send(message::CountersReserved{{kernel_->record.sequence}});
    if (request_.count_instructions) hardware_.counters.claim();
    if (request_.evict_l2) {
      hardware_.device.evict_l2();
      await_earlier_work(hardware_.device, bound);
    }
    if (profiler() != nullptr) {
      profiler()->begin(*kernel_);
    } else {
      const Message earlier = reporter_.ask(message::ImageQuery{kernel_->record});
      hardware_.counters.resume(std::get<message::Image>(earlier).bytes, request_.pass, counters);
      hardware_.counters.start_pass();
      hardware_.counters.open_range();
    }
  });
}

void SinglePass::finish_pass(Launch& record) {
  Counters& counters = hardware_.counters;
  counters.close_range();
  counters.stop_pass();
  counters.decode();
  record.passes = counters.passes();
  if (request_.pass + 1 < record.passes) {
    reporter_.send(message::Image{record.sequence, counters.image()});
  } else {
    set_counters(record, counters.evaluate().at(0));
  }
}

void SinglePass::after(const std::string& launch_error) {
  if (!kernel_) return;
  attempt([&] {
    Launch& record = kernel_->record;

    await_launch(hardware_.device, Seconds(request_.timeout_seconds), launch_error);
    if (profiler() == nullptr) {
      finish_pass(record);
    } else if (auto table = std::make_shared<InstructionTable>(profiler()->end()); total_of(*table) > 0) {
      (request_.sample ? record.samples : record.counts) = table;
    } else {
      const Problem too_short{ProblemCode::no_samples,
                              "PC sampling returned no samples: the kernel is too short to sample once.", ""};
      record.fail(Status::partial, request_.sample ? too_short : no_instruction_counts());
    }
    if (profiler() != nullptr) profiler()->close();
  });
  if (kernel_) report_done();
}

}  // namespace warpgauge
