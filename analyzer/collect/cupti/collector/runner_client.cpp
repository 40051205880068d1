#include "collect/cupti/collector/runner_client.hpp"

namespace warpgauge {
namespace {

using message::RunnerEvent;

bool is_unfinished(const RunnerJob& job) {
  const auto is_awaited = [](const SavedWork::Step& step) { return step.launch.has_value(); };
  return !job.failure && std::any_of(job.work.steps.begin(), job.work.steps.end(), is_awaited);
}

message::MeasureWork::Buffer shared_with_runner(Span buffer) {
  CUipcMemHandle handle{};
  CU_CALL(cuIpcGetMemHandle, &handle, buffer.base);
  return {{buffer.base, buffer.size}, {std::begin(handle.reserved), std::end(handle.reserved)}};
}

void require_room_for_a_second_process(int device) {
  int mode = CU_COMPUTEMODE_DEFAULT;
  CU_CALL(cuDeviceGetAttribute, &mode, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, device);
  if (mode != CU_COMPUTEMODE_DEFAULT)
    throw Skip({ProblemCode::cannot_replay, "The GPU is in exclusive mode, and admits no second process.", ""});
}

}  // namespace

void RunnerClient::run(RunnerTask task, const std::vector<RunnerJob*>& jobs) {
  task_ = task;
  const WarmRunner::Lock lock = runner().lock();
  Attempts attempts;
  for (RunnerJob* job : jobs) attempts.push_back({job});
  try {
    if (!session_.request.capsule_folder.empty())
      throw Skip({ProblemCode::cannot_replay, "A node of a graph cannot be lifted from there.", ""});
    require_room_for_a_second_process(device_.ordinal);
    if (task == RunnerTask::measure) release_counters_();
    const auto spending = session_.budget.spend();
    measure_all(std::move(attempts));
  } catch (const std::exception& error) {
    runner().stop();
    for (RunnerJob* job : jobs) {
      if (is_unfinished(*job)) job->failure = problem_from(error, "That process could not be used");
    }
  }
  session_.reporter.send(message::Progress{});
}

void RunnerClient::measure_all(Attempts attempts) {
  using Kind = RunnerEvent::Kind;
  constexpr int most_crashes = 2;
  int futile_starts = 0;
  int crashes = 0;
  for (std::size_t left = attempts.size(); send(attempts);) {
    const RunnerEvent end = follow(attempts);
    if (end.kind != Kind::done) runner().stop();
    if (end.kind == Kind::no_room) throw Skip({ProblemCode::no_room, end.outcome.detail, ""});
    if (end.kind == Kind::error) throw DeviceError(end.outcome.detail);
    // A fault while a job is checked is that job's, and `follow` has dealt with it.
    if (end.kind == Kind::fault && ++crashes == most_crashes)
      throw Skip({ProblemCode::cannot_replay, end.outcome.detail, ""});
    std::erase_if(attempts, [](const Attempt& attempt) { return !is_unfinished(*attempt.job); });
    if (std::exchange(left, attempts.size()) != attempts.size()) futile_starts = 0;
    if (end.kind == Kind::needs_new_process && !end.outcome.detail.empty() && ++futile_starts == most_runner_starts)
      throw DeviceError(end.outcome.detail);
  }
}

// Jobs that cannot be sent get their failure, and leave the list. False if none is left.
bool RunnerClient::send(Attempts& attempts) {
  message::MeasureWork command{session_.request, device_.uuid, session_.budget.spent()};
  command.task = task_;
  command.holds_gpu_lock = session_.counters.is_reserved();
  std::set<Span> buffers;
  std::erase_if(attempts, [&](const Attempt& attempt) {
    try {
      buffers.merge(attempt.job->choose_memory(attempt.is_wide));
      command.works.push_back(attempt.job->work);
    } catch (const Skip& skip) {
      attempt.job->failure = skip.problem;
    }
    return attempt.job->failure.has_value();
  });
  if (attempts.empty()) return false;
  session_.reporter.send(message::Progress{"handing launches to the runner"});
  for (const Span buffer : buffers) command.buffers.push_back(shared_with_runner(buffer));
  WarmRunner::State& state = runner().start();
  for (const Attempt& attempt : attempts) {
    for (const auto& code : attempt.job->cubins) {
      if (state.cubins.insert(code->identity).second)
        state.process.send(message::Cubin{code->identity, {}, code->bytes});
    }
  }
  state.has_context = true;
  state.has_measured = state.has_measured || task_ == RunnerTask::measure;
  state.process.send(std::move(command));
  return true;
}

void RunnerClient::reject(Attempt& attempt, const std::string& why) {
  RunnerJob& job = *attempt.job;
  debug_log("the runner rejects a launch: ", why);
  const std::size_t narrow = job.work.allocations.size();
  job.choose_memory(true);
  attempt.is_wide = true;
  if (job.work.allocations.size() > narrow) return;
  job.failure = {ProblemCode::cannot_replay,
                 concat("There it did not give the program's result, so it may use what was not copied, such as "
                        "the target of a function pointer. ",
                        why),
                 ""};
}

RunnerEvent RunnerClient::follow(Attempts& attempts) {
  using Kind = RunnerEvent::Kind;
  RunnerProcess& process = runner().current();
  for (Attempt* checked = nullptr;;) {
    Message message = process.receive(session_.request.timeout_seconds);
    auto* event = std::get_if<RunnerEvent>(&message);
    if (std::holds_alternative<message::DeviceReady>(message)) {
      process.send(plan_);
    } else if (std::holds_alternative<message::RoundDone>(message) ||
               std::holds_alternative<message::ImageQuery>(message)) {
      process.send(session_.reporter.ask(message));
    } else if (const auto* note = std::get_if<message::LaunchNote>(&message);
               note != nullptr && task_ == RunnerTask::probe_addresses) {
      give_up(attempts, *note);
    } else if (const auto* done = std::get_if<message::ExperimentsDone>(&message)) {
      process.send(ask_for_more(*done, attempts));
    } else if (event == nullptr) {
      pass_on(message, attempts);
    } else if (event->kind == Kind::checking) {
      checked = &attempts.at(event->index);
    } else if (event->kind == Kind::outcome) {
      if (event->outcome.result > VariantOutcome::Result::close && checked != nullptr)
        reject(*checked, event->outcome.detail);
      checked = nullptr;
    } else if (event->kind == Kind::fault && checked != nullptr) {
      reject(*checked, event->outcome.detail);
      return {Kind::needs_new_process};
    } else {
      return *event;
    }
  }
}

// The address probe says with a note that it has failed on a launch, which is then not tried again.
void RunnerClient::give_up(const Attempts& attempts, const message::LaunchNote& failed) {
  for (const Attempt& attempt : attempts) {
    const std::optional<Launch>& launch = attempt.job->work.steps.front().launch;
    if (launch && launch->sequence == failed.sequence)
      attempt.job->failure = {ProblemCode::cannot_replay, failed.note.sentence, ""};
  }
}

// The step keeps what is left to do, in case an experiment ends this runner.
message::NextExperiments RunnerClient::ask_for_more(const message::ExperimentsDone& done, const Attempts& attempts) {
  auto next = std::get<message::NextExperiments>(session_.reporter.ask(done));
  for (const Attempt& attempt : attempts) {
    SavedWork::Step& step = attempt.job->work.steps.front();
    if (!step.launch || step.launch->sequence != done.sequences.at(0)) continue;
    step.experiments = next.experiments.at(0);
    if (step.experiments.empty()) step.launch.reset();
  }
  return next;
}

void RunnerClient::pass_on(Message& message, const Attempts& attempts) {
  if (auto* reserved = std::get_if<message::CountersReserved>(&message))
    reserved->runners = session_.runners.contexts();
  std::optional<std::uint64_t> finished;
  if (const auto* done = std::get_if<message::LaunchDone>(&message)) finished = done->launch.sequence;
  if (const auto* done = std::get_if<message::AddressesDone>(&message)) finished = done->sequence;
  for (const Attempt& attempt : finished ? std::span(attempts) : std::span<const Attempt>()) {
    for (SavedWork::Step& step : attempt.job->work.steps) {
      if (step.launch && step.launch->sequence == finished) step.launch.reset();
    }
  }
  session_.reporter.send(message);
}

}  // namespace warpgauge
