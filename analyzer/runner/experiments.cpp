#include "runner/experiments.hpp"

#include <deque>

#include "runner/arrays.hpp"

namespace warpgauge {
namespace {

class Experimenter {
 public:
  Experimenter(WorkRun& run, const std::string& cubin, const Request& request, Gpu& gpu, ParentLink& parent)
      : run_(run), cubin_(cubin), request_(request), gpu_(gpu), parent_(parent), bound_(request.timeout_seconds) {
    run.device.copy(run.inputs);
    before_ = run.device.fingerprint(run.chunks);
    const double first_ns = time(unchanged_);
    after_ = note_writes();
    constexpr double slowest = 20;
    bound_ = Seconds(1 + slowest * first_ns / 1e9);
    turns_ = first_ns < 1e6 ? 5 : first_ns < 5e6 ? 3 : 2;
  }

  void run() {
    for (std::vector<PlannedExperiment> next = step_.experiments; !next.empty();) next = ask(time_in_turns(next));
  }

 private:
  struct Subject {
    explicit Subject(const PlannedExperiment& planned) : plan(planned), record(planned.record) {}
    const PlannedExperiment& plan;
    Experiment record;
    std::optional<Module> module;
    std::optional<LoadedKernel> kernel;
  };

  std::vector<PlannedExperiment> ask(std::vector<Experiment> results) {
    const Message answer = parent_.ask(message::ExperimentsDone{{step_.launch->sequence}, std::move(results)});
    return std::get<message::NextExperiments>(answer).experiments.at(0);
  }

  std::vector<Experiment> time_in_turns(const std::vector<PlannedExperiment>& plans) {
    parent_.send(message::Progress{
        concat(KernelName(step_.call.shape.mangled).brief, ": ", counted(plans.size(), "experiment"))});
    debug_log("making ", counted(plans.size(), "experiment"));
    std::deque<Subject> subjects;
    for (const PlannedExperiment& plan : plans) load(subjects.emplace_back(plan));
    std::vector<double> unchanged;
    for (int turn = 0; turn < turns_; ++turn) {
      unchanged.push_back(time(unchanged_));
      for (Subject& subject : subjects) {
        if (subject.record.problem.empty()) time_once(subject);
      }
    }
    std::vector<Experiment> results;
    for (Subject& subject : subjects) {
      results.push_back(std::move(subject.record));
      results.back().unchanged = unchanged;
      if (!results.back().problem.empty()) results.back().timings = results.back().unchanged = {};
    }
    debug_log("the experiments are made");
    return results;
  }

  void load(Subject& subject) {
    const PlannedExperiment& plan = subject.plan;
    SavedCall call = step_.call;
    if (plan.carveout)
      call.function_attributes.emplace_back(CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, *plan.carveout);
    try {
      if (plan.module != step_.module) throw KernelRefused("Several cubins have a kernel of its name.");
      subject.module.emplace(gpu_,
                             plan.ptx.empty() ? with_patches(cubin_, call.shape.mangled, plan.patches) : plan.ptx);
      // The compiler drops the globals that only other kernels use.
      std::erase_if(call.globals, [&](const auto& global) {
        return subject.module->address_of(global.name, global.memory.size) == 0;
      });
      subject.kernel = run_.kernel_in(*subject.module, call);
    } catch (const KernelRefused& refused) {
      subject.record.problem = refused.what();
    }
  }

  void time_once(Subject& subject) {
    try {
      const bool is_first = subject.record.timings.empty();
      subject.record.timings.push_back(time(*subject.kernel, &subject.plan));
      const std::vector<Fingerprint> prints = is_first ? note_writes() : after_;
      if (subject.plan.must_give_the_result() && !is_close(prints))
        subject.record.problem = "It does not give the program's result.";
    } catch (const KernelRefused& refused) {
      subject.record.problem = refused.what();
    }
  }

  // `plan` is null for the unchanged kernel.
  double time(const LoadedKernel& kernel, const PlannedExperiment* plan = nullptr) {
    const bool is_warm = (plan != nullptr && plan->warms_l2) || !request_.evict_l2;
    double duration = 0;
    for (int launch = is_warm ? 0 : 1; launch < 2; ++launch) {
      run_.device.copy(stale_);
      try {
        duration = run_.time(kernel, !is_warm, bound_);
      } catch (const KernelBroke& broke) {
        end_process(plan, broke.what());
      }
    }
    return duration;
  }

  [[noreturn]] void end_process(const PlannedExperiment* plan, const std::string& problem) {
    if (plan != nullptr) {
      Experiment failed = plan->record;
      failed.problem = problem;
      failed.has_faulted = true;
      log_failure([&] { ask({failed}); });
      parent_.tell(RunnerEvent::Kind::needs_new_process);
    } else {
      parent_.send(RunnerEvent{RunnerEvent::Kind::fault, 0, {VariantOutcome::Result::failed, problem}});
    }
    std::_Exit(0);
  }

  // Garbage can change a chunk that the unchanged kernel overwrites with what it held. Returns the fingerprints.
  std::vector<Fingerprint> note_writes() {
    std::vector<Fingerprint> prints = run_.device.fingerprint(run_.chunks);
    for (std::size_t i = 0; i < prints.size(); ++i) {
      if (prints[i] != before_[i] && written_.insert(i).second) stale_.push_back(run_.inputs[i]);
    }
    return prints;
  }

  // Whether memory holds the unchanged kernel's result, or one that is rounded otherwise. Of the chunks that are not
  // identical, a few are compared as numbers.
  bool is_close(const std::vector<Fingerprint>& prints) {
    constexpr std::size_t most_compared = 4;
    std::vector<Span> differing;
    for (std::size_t i = 0; i < prints.size(); ++i) {
      if (prints[i] != after_[i]) differing.push_back(run_.chunks[i]);
    }
    const auto read_some = [&] {
      Strings contents;
      for (std::size_t i = 0; i < differing.size(); i += (differing.size() + most_compared - 1) / most_compared)
        run_.device.read(differing[i].base, contents.emplace_back(differing[i].size, '\0'));
      return contents;
    };
    if (differing.empty()) return true;
    const Strings got = read_some();
    time(unchanged_);
    const Strings expected = read_some();
    return std::equal(got.begin(), got.end(), expected.begin(), differ_by_rounding);
  }

  WorkRun& run_;
  const std::string& cubin_;
  const Request& request_;
  Gpu& gpu_;
  ParentLink& parent_;
  const SavedWork::Step& step_ = run_.work.steps.front();
  const LoadedKernel& unchanged_ = run_.kernels.front();
  Seconds bound_;
  int turns_ = 0;
  std::vector<Fingerprint> before_, after_;  // of each chunk, around the unchanged kernel
  std::set<std::size_t> written_;
  std::vector<Copy> stale_;  // they restore the written chunks
};

}  // namespace

void run_experiments(WorkRun& run, const std::string& cubin, const Request& request, Gpu& gpu, ParentLink& parent) {
  Experimenter(run, cubin, request, gpu, parent).run();
}

}  // namespace warpgauge
