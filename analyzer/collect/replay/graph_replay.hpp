#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "collect/replay/runner.hpp"

namespace warpgauge {

// A graph as steps that run one after another.
struct GraphRun {
  struct Step {
    std::function<void()> run;
    std::shared_ptr<Kernel> selected;  // set if this step is a kernel to measure
  };
  virtual ~GraphRun() = default;
  // Called before the first step: a chance to allocate, and to complete the selected kernels' roots.
  virtual void prepare() {}
  // Called in place of that and of the steps, to have the runner take them. Throws Skip if it cannot.
  virtual void describe(RunnerJob& job) const = 0;

  std::vector<Step> steps;
  std::vector<Address> roots, lone_words, sources;  // see Roots
  HostWatch::Scope watch = HostWatch::Scope::all;
  bool may_be_pageable = false, signals_host = false;
  std::string hazard;  // why it cannot be run step by step, if so
};

// CUPTI cannot measure a graph's nodes. So the program's own graph launch runs untouched; then memory is rewound, the
// nodes run one by one with the selected ones measured as any launch is, and the program's result is put back.
// Where others could see that, the runner runs the nodes instead.
// The caller holds back all other GPU work from construction to `finish`. Only Unrecoverable is thrown.
class GraphReplay {
 public:
  GraphReplay(Device& device, ChunkStore& store, Reporter& reporter, Seconds bound, std::unique_ptr<GraphRun> graph);
  void finish(Measurer& measurer, Runner& runner, const std::string& launch_error);

 private:
  void skip_rest(const Problem& reason);
  void run_steps(Measurer& measurer);
  void run_in(Runner& runner, const Problem& need);

  Device& device_;
  ChunkStore& store_;
  Reporter& reporter_;
  Seconds bound_;
  std::unique_ptr<GraphRun> graph_;
  std::unique_ptr<Checkpoint> checkpoint_;
  std::vector<std::uint64_t> sequences_;
};

}  // namespace warpgauge
