#include "run/capsules/capsule_runner.hpp"

#include "run/measure.hpp"

namespace warpgauge {

using message::RunnerEvent;

CapsuleRunner::CapsuleRunner(message::OpenCapsule setup, double timeout_seconds)
    : setup_(std::move(setup)), timeout_seconds_(timeout_seconds) {
  start();
}

void CapsuleRunner::start() {
  runner_.emplace(private_file(runner_file), SpawnOptions()).send(setup_);
  is_ready_ = false;
  scrambled_.reset();
}

// After a fault or a hang, there is no runner.
RunnerEvent CapsuleRunner::next_result(Recorder* recorder) {
  using Kind = RunnerEvent::Kind;
  for (int starts = 1;;) {
    Message message = runner_->receive(timeout_seconds_);
    const auto* event = std::get_if<RunnerEvent>(&message);
    if (event == nullptr) {
      if (const auto answer = recorder->take(0, std::move(message))) runner_->send(*answer);
    } else if (event->kind == Kind::scrambling) {
      scrambled_ = event->index;
    } else if (event->kind == Kind::needs_new_process && !is_ready_ && starts++ < most_runner_starts) {
      start();
    } else if (event->kind == Kind::outcome || event->kind == Kind::done || event->kind == Kind::fault) {
      if (event->kind == Kind::fault) runner_.reset();
      return *event;
    } else {
      throw MeasureError("cannot run the capsule: " + event->outcome.detail);
    }
  }
}

VariantOutcome CapsuleRunner::verify() { return next_result().outcome; }

void CapsuleRunner::make_ready() {
  while (!runner_ || !is_ready_ || !runner_->is_alive()) {
    if (!runner_ || is_ready_) start();
    const VariantOutcome prepared = next_result().outcome;
    is_ready_ = prepared.result != VariantOutcome::Result::failed;
    if (is_ready_) break;
    if (runner_ || !scrambled_) throw MeasureError("the capsule's own code does not run here. " + prepared.detail);
    setup_.unsafe_arrays.push_back(*scrambled_);
  }
}

VariantOutcome CapsuleRunner::judge(const Variant& variant) {
  make_ready();
  runner_->send(message::JudgeVariant{variant});
  return next_result().outcome;
}

void CapsuleRunner::measure(const message::MeasureVariants& command, Recorder& recorder) {
  make_ready();
  runner_->send(command);
  if (const RunnerEvent end = next_result(&recorder); end.kind == RunnerEvent::Kind::fault)
    recorder.take(
        0, message::Trouble{{ProblemCode::kernel_failed, "Measuring the variants failed. " + end.outcome.detail, ""}});
}

}  // namespace warpgauge
