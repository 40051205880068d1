#include "runner/server.hpp"

#include "base/parallel.hpp"
#include "collect/cupti/api/device_info.hpp"
#include "runner/addresses/probe.hpp"
#include "runner/experiments.hpp"

namespace warpgauge {

void Server::serve() {
  using Kind = RunnerEvent::Kind;
  const auto end_with = [this](Kind kind, const std::string& detail) {
    parent_.send(RunnerEvent{kind, 0, {VariantOutcome::Result::failed, detail}});
  };
  run_in_background([] { log_failure(load_counter_libraries); });
  try {
    serve_until_idle();
  } catch (const ParentGone&) {
    debug_log("the runner is no longer wanted");
  } catch (const NeedsNewProcess& need) {
    end_with(Kind::needs_new_process, need.what());
  } catch (const Skip& skip) {
    end_with(skip.problem.code == ProblemCode::no_room ? Kind::no_room : Kind::error, skip.problem.detail);
  } catch (const Unrecoverable& error) {
    return end_with(Kind::fault, concat("Its replay failed: ", error.what(), '.'));
  } catch (const DeviceError& error) {
    return gpu_ ? end_with(Kind::fault, concat("It faults: ", error.what(), '.')) : end_with(Kind::error, error.what());
  } catch (const std::exception& error) {
    end_with(Kind::error, error.what());
  }
  if (measuring_) measuring_->release_counters(false);
}

// Reading a capsule again can take long, so a runner that has one stays, with nothing on the GPU but its context.
void Server::serve_until_idle() {
  using Clock = std::chrono::steady_clock;
  for (auto last_command = Clock::now();;) {
    if (std::optional<Message> command = parent_.next_command(std::chrono::milliseconds(20))) {
      obey(std::move(*command));
      last_command = Clock::now();
    }
    const bool is_idle = Clock::now() - last_command > Seconds(runner_idle_seconds);
    if (measuring_) measuring_->release_counters(!is_idle);
    if (is_idle && !capsule_) return;
    if (is_idle) capsule_->stage->give_memory_back();
  }
}

void Server::use(std::unique_ptr<Gpu> gpu) {
  gpu_ = std::move(gpu);
  measuring_.emplace(*gpu_, parent_);
}

void Server::obey(Message command) {
  if (auto* cubin = std::get_if<message::Cubin>(&command)) {
    cubins_.bytes[cubin->module] = std::move(cubin->bytes);
  } else if (const auto* work = std::get_if<message::MeasureWork>(&command)) {
    if (!gpu_) {
      if (work->task == RunnerTask::probe_addresses)
        sanitizer_.emplace(work->works.at(0).steps.at(0).addresses.library);
      use(std::make_unique<Gpu>([work](const DeviceInfo& device) { return device.uuid == work->device; },
                                [](const auto&) { return "the program's GPU is not visible to a new process"; }));
    }
    if (identify_device(gpu_->device).uuid != work->device) throw NeedsNewProcess("");
    if (work->task == RunnerTask::measure) {
      measure_work(*work, *gpu_, *measuring_, cubins_, parent_);
    } else {
      study_work(*work, *gpu_, *measuring_, cubins_, parent_, [&](WorkRun& run, const std::string& code) {
        sanitizer_ ? probe_addresses(run, code, work->request, *sanitizer_, *gpu_, parent_)
                   : run_experiments(run, code, work->request, *gpu_, parent_);
      });
    }
    parent_.tell(RunnerEvent::Kind::done);
  } else if (const auto* capsule = std::get_if<message::OpenCapsule>(&command)) {
    open(*capsule);
  } else if (const auto* tried = std::get_if<message::JudgeVariant>(&command)) {
    answer_with([&] { return capsule_.value().judge->judge(tried->variant); });
  } else {
    capsule_.value().stage->measure(std::get<message::MeasureVariants>(command), capsule_->judge->inputs(),
                                    *measuring_);
    parent_.tell(RunnerEvent::Kind::done);
  }
}

void Server::open(const message::OpenCapsule& command) {
  OpenCapsule& capsule = capsule_.emplace(command.file);
  use(open_gpu_for(capsule.file.capsule));
  capsule.stage.emplace(capsule.file, capsule.layout, *gpu_).on_step = [this](RunnerEvent::Kind step) {
    parent_.tell(step);
  };
  answer_with([&] {
    ResultJudge& judge = capsule.judge.emplace(capsule.file, capsule.layout, *capsule.stage, command);
    if (command.verifies) return judge.verify();
    judge.find_outputs([this](std::size_t array) { parent_.tell(RunnerEvent::Kind::scrambling, array); });
    return VariantOutcome();
  });
}

void Server::answer_with(const std::function<VariantOutcome()>& judge) {
  try {
    parent_.send(RunnerEvent{RunnerEvent::Kind::outcome, 0, judge()});
  } catch (const KernelRefused& error) {
    parent_.send(RunnerEvent{RunnerEvent::Kind::outcome, 0, {VariantOutcome::Result::failed, error.what()}});
  }
}

}  // namespace warpgauge
