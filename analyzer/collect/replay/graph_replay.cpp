#include "collect/replay/graph_replay.hpp"

#include <utility>

#include "collect/snapshot/rewinder.hpp"

namespace warpgauge {
namespace {

// Application replay runs a graph's nodes the same way, so it is no remedy here.
Problem graph_reason(const std::exception& error) {
  Problem problem = problem_from(error, "A step failed");
  problem.detail = "Its CUDA graph cannot be run node by node. " + problem.detail;
  if (problem.remedy == use_application_replay) problem.remedy.clear();
  problem.remedy += concat(problem.remedy.empty() ? "" : " ", "Launch the kernel outside a graph to measure it.");
  return problem;
}

}  // namespace

GraphReplay::GraphReplay(Device& device, ChunkStore& store, Reporter& reporter, Seconds bound,
                         std::unique_ptr<GraphRun> graph)
    : device_(device), store_(store), reporter_(reporter), bound_(bound), graph_(std::move(graph)) {
  for (const auto& step : graph_->steps) {
    if (!step.selected) continue;
    reporter_.send(message::LaunchBegun{step.selected->record});
    sequences_.push_back(step.selected->record.sequence);
  }
  try {
    if (!graph_->hazard.empty()) throw Skip(cannot_replay(graph_->hazard));
    await_earlier_work(device_, bound_);
    auto checkpoint = std::make_unique<Checkpoint>(device_, store_,
                                                   Roots{graph_->roots, graph_->lone_words, graph_->sources, true,
                                                         graph_->watch, graph_->may_be_pageable, graph_->signals_host});
    await_earlier_work(device_, bound_);
    checkpoint_ = std::move(checkpoint);
  } catch (const std::exception& error) {
    skip_rest(graph_reason(error));
  }
}

void GraphReplay::skip_rest(const Problem& reason) {
  for (auto& step : graph_->steps) {
    if (step.selected) report_skipped(reporter_, std::exchange(step.selected, nullptr)->record, reason);
  }
}

void GraphReplay::run_steps(Measurer& measurer) {
  graph_->prepare();
  for (auto& step : graph_->steps) {
    if (!step.selected) {
      step.run();
      continue;
    }
    measurer.before(std::exchange(step.selected, nullptr));
    try {
      step.run();
    } catch (const DeviceError& error) {
      measurer.after(error.what());
      throw;
    }
    measurer.after("");
  }
}

void GraphReplay::run_in(Runner& runner, const Problem& need) {
  RunnerJob job{checkpoint_.get()};
  try {
    graph_->describe(job);
  } catch (const Skip& skip) {
    throw Skip(without_runner(need, skip.problem));
  }
  runner.run(RunnerTask::measure, {&job});
  if (!job.failure) return;
  for (const SavedWork::Step& step : job.work.steps) {
    if (step.launch) report_skipped(reporter_, *step.launch, graph_reason(Skip(without_runner(need, *job.failure))));
  }
}

void GraphReplay::finish(Measurer& measurer, Runner& runner, const std::string& launch_error) {
  std::optional<Rewinder> rewinder;
  bool reproduced = true;
  try {
    if (checkpoint_) {
      await_launch(device_, bound_, launch_error);
      checkpoint_->close(device_);
    }
    if (checkpoint_ && checkpoint_->needs_runner) {
      run_in(runner, *checkpoint_->needs_runner);
    } else if (checkpoint_) {
      rewinder.emplace(device_, store_, std::vector{checkpoint_.get()}, true);
      rewinder->rewind(0);
      run_steps(measurer);
      if (!device_.wait_idle(bound_)) throw Unrecoverable("the graph's nodes do not end when run one by one");
      reproduced = rewinder->reproduced(0);
    }
  } catch (const Unrecoverable&) {
    throw;
  } catch (const std::exception& error) {
    skip_rest(graph_reason(error));
  }
  measurer.flush();
  if (rewinder) rewinder->put_back();
  for (const std::uint64_t sequence : reproduced ? std::vector<std::uint64_t>() : sequences_) {
    reporter_.send(message::LaunchNote{
        sequence,
        {NoteCode::result_differs,
         "Run node by node, its graph did not write exactly what the program's graph launch wrote, so this "
         "kernel may have seen other inputs. The program kept its own result."}});
  }
  reporter_.send(message::Progress{});
  rewinder.reset();
  checkpoint_.reset();
  store_.trim();
}

}  // namespace warpgauge
