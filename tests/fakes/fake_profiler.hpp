#pragma once

// The fake counters, profilers, launcher and kernels, and a rig that joins them to a FakeDevice.

#include <algorithm>
#include <limits>
#include <set>

#include "collect/replay/kernel_replay.hpp"
#include "fakes/fake_device.hpp"

namespace warpgauge::fakes {

// Its counter "loaded" has no value if the passes disagree, and "launches.sum" has none where it is told so.
class FakeCounters final : public Counters {
 public:
  explicit FakeCounters(FakeDevice& device) : device_(device) {}

  void reserve() override { device_.step("reserve"); }
  void claim() override {
    device_.step("claim");
    if (forbidden) throw Skip({ProblemCode::counters_forbidden, "The counters are forbidden.", ""});
  }
  void begin(std::size_t ranges, const Strings& counters) override {
    later_counters_ = counters;
    device_.step("begin");
    if (forbidden) throw Skip({ProblemCode::counters_forbidden, "The counters are forbidden.", ""});
    if (padding_runs_out_of_time && !sessions.empty())
      throw Skip({ProblemCode::time_budget, "The budget has ended.", ""});
    sessions.push_back(ranges);
    seen_.assign(ranges, {});
    pass_ = 0;
  }
  [[nodiscard]] const CounterPlan& plan() const override { return plan_; }
  std::uint32_t passes_for(const Strings& /*counters*/) override { return pass_count; }
  [[nodiscard]] PassHistory history() const override {
    if (is_stale()) return {.in_this_setup = 0, .fewest_in_an_earlier_setup = 1, .has_counted_instructions = true};
    if (counts_a_pass_a_session) return {.in_this_setup = static_cast<std::uint32_t>(sessions.size())};
    return {.in_this_setup = padding_runs_out_of_time ? 0U : 100U};
  }
  void resume(const std::string& image, std::uint32_t pass, const Strings& /*counters*/) override {
    begin(1, {});
    pass_ = pass;
    for (const auto& line : lines_of(image)) seen_[0].push_back(std::stoull(line));
  }
  void start_pass() override {
    device_.step("start_pass");
    device_.in_pass = true;
    device_.loaded_in_pass.clear();
  }
  void open_range() override {
    device_.step("open_range");
    kernels_at_open_ = device_.kernels_run;
  }
  void close_range() override {
    device_.step("close_range");
    if (device_.kernels_run != kernels_at_open_ + 1) throw DeviceError("the range did not hold one kernel");
  }
  bool stop_pass() override {
    device_.step("stop_pass");
    device_.in_pass = false;
    if (device_.loaded_in_pass.size() != seen_.size()) throw DeviceError("the pass had another number of kernels");
    for (std::size_t i = 0; i < seen_.size(); ++i) seen_[i].push_back(device_.loaded_in_pass[i]);
    return ++pass_ == pass_count;
  }
  void decode() override {
    device_.step("decode");
    if (is_stale()) throw DeviceError("the data is stale");
  }
  std::vector<Values> evaluate() override {
    device_.step("evaluate");
    constexpr double none = std::numeric_limits<double>::quiet_NaN();
    std::vector<Values> values;
    values.reserve(seen_.size());
    for (const auto& words : seen_) {
      const bool agree = words == std::vector<Word>(pass_count, words.at(0));
      const bool lacks = last_lacks_a_pass && &words == &seen_.back();
      const double loaded = agree ? double(words[0]) : none;
      std::map<std::string, double> numbers{{"loaded", loaded}, {"launches.sum", lacks ? none : 1}};
      if (!later_counters_.empty()) numbers.clear();
      for (const auto& name : later_counters_) numbers[name] = loaded;
      values.push_back(Values::from(numbers));
    }
    return values;
  }
  std::string image() override {
    device_.step("image");
    std::string text;
    for (const Word word : seen_[0]) text += concat(word, '\n');
    return text;
  }
  std::uint32_t passes() override { return pass_count; }
  void abandon() noexcept override { device_.in_pass = false; }

  static constexpr std::uint32_t pass_count = 3;
  bool forbidden = false, last_lacks_a_pass = false, padding_runs_out_of_time = false;
  bool counts_a_pass_a_session = false;
  std::size_t stale_sessions = 0;
  std::vector<std::size_t> sessions;  // the ranges of each

 private:
  [[nodiscard]] bool is_stale() const { return sessions.size() <= stale_sessions; }

  FakeDevice& device_;
  CounterPlan plan_{.first_round = {"loaded"}};
  std::vector<std::vector<Word>> seen_;  // by range, then pass
  Strings later_counters_;               // each says what "loaded" would
  std::uint32_t pass_ = 0;
  int kernels_at_open_ = -1;
};

// Its table's module is what the latest run loaded, so that a missed restore shows here too.
class FakeInstructionProfiler final : public InstructionProfiler {
 public:
  explicit FakeInstructionProfiler(FakeDevice& device) : device_(device) {}

  [[nodiscard]] bool available() const override { return true; }
  void begin(const Kernel& /*kernel*/) override {
    device_.step("probe begin");
    open = ever_begun = true;
    first_kernel_ = device_.kernels_run;
  }
  InstructionTable end() override {
    device_.step("probe end");
    return {concat(device_.loaded),
            {"kernel"},
            {"hits"},
            {{0, 0, {hits_per_run * Word(device_.kernels_run - first_kernel_)}}}};
  }
  void close() noexcept override { open = false; }

  Word hits_per_run = 5000;
  bool open = false, ever_begun = false;

 private:
  FakeDevice& device_;
  int first_kernel_ = 0;
};

struct FakeReporter final : Reporter {
  void send(const Message& sent) override {
    if (const auto* start = std::get_if<message::LaunchBegun>(&sent)) begun.insert(start->launch.sequence);
    if (const auto* end = std::get_if<message::LaunchDone>(&sent)) done.emplace(end->launch.sequence, end->launch);
    if (const auto* note = std::get_if<message::LaunchNote>(&sent)) notes.push_back(note->note.text());
    if (const auto* image = std::get_if<message::Image>(&sent)) images[image->sequence] = image->bytes;
  }
  Message ask(const Message& question) override {
    if (const auto* round = std::get_if<message::RoundDone>(&question)) {
      message::NextRound next;
      for (const std::uint64_t sequence : round->sequences) {
        auto& open = wishes[sequence];
        next.counters.push_back(open.empty() ? Strings() : open.front());
        if (!open.empty()) open.erase(open.begin());
      }
      return next;
    }
    if (const auto* made = std::get_if<message::ExperimentsDone>(&question)) {
      message::NextExperiments next;  // for the launches with an odd sequence
      for (const std::uint64_t sequence : made->sequences) next.experiments.emplace_back(sequence % 2);
      return next;
    }
    const std::uint64_t sequence = std::get<message::ImageQuery>(question).launch.sequence;
    return message::Image{sequence, images[sequence]};
  }

  [[nodiscard]] bool each_done_once() const {
    return done.size() == begun.size() && std::all_of(begun.begin(), begun.end(), [this](std::uint64_t sequence) {
             return done.count(sequence) == 1;
           });
  }

  std::set<std::uint64_t> begun;  // a graph's nodes begin twice
  std::multimap<std::uint64_t, Launch> done;
  Strings notes;
  std::map<std::uint64_t, std::vector<Strings>> wishes;  // by sequence, for each later round
  std::map<std::uint64_t, std::string> images;
};

struct FakeKernel final : Kernel {
  FakeKernel(FakeDevice& gpu, std::function<void()> work) : device(gpu), body(std::move(work)) {}
  void launch() const override {
    device.step("launch");
    device.run_kernel(body);
  }
  std::shared_ptr<const Code> describe(SavedCall& /*call*/) const override { return std::make_shared<Code>(); }

  FakeDevice& device;
  std::function<void()> body;
};

// It runs nothing. Its counter "loaded" is the sum of the first words of the pieces that it was given.
struct FakeRunner final : Runner {
  FakeRunner(FakeDevice& gpu, Reporter& to) : device(gpu), reporter(to) {}
  void run(RunnerTask task, const std::vector<RunnerJob*>& jobs) override {
    task == RunnerTask::measure ? measure(jobs) : experiment(jobs);
  }

  void measure(const std::vector<RunnerJob*>& jobs) {
    commands.push_back(jobs.size());
    for (RunnerJob* job : jobs) {
      job->failure = failure;
      if (failure) continue;
      job->choose_memory(false);
      Word sum = 0;
      for (const SavedWork::Piece& piece : job->work.pieces) sum += piece.copy != 0 ? device.peek(piece.copy) : 0;
      for (SavedWork::Step& step : job->work.steps) {
        if (!step.launch) continue;
        step.launch->counters = Values::from({{"loaded", double(sum)}});
        reporter.send(message::LaunchDone{*std::exchange(step.launch, std::nullopt)});
      }
    }
  }

  void experiment(const std::vector<RunnerJob*>& jobs) {
    for (RunnerJob* job : jobs) {
      job->failure = failure;
      job->choose_memory(false);
      experimented_on.push_back(device.peek(job->work.pieces.at(0).copy));
    }
  }
  bool has_measured() override { return false; }

  FakeDevice& device;
  Reporter& reporter;
  std::vector<Word> experimented_on;  // the first word of each job's memory
  std::optional<Problem> failure;
  std::vector<std::size_t> commands;  // the jobs of each
};

struct Rig {
  std::shared_ptr<FakeKernel> kernel(std::vector<Address> roots, std::function<void()> body) {
    auto made = std::make_shared<FakeKernel>(gpu, std::move(body));
    made->roots = std::move(roots);
    made->record.sequence = next_sequence++;
    return made;
  }
  std::shared_ptr<FakeKernel> increment(Address word) {
    return kernel({word}, [this, word] { gpu.store(word, gpu.load(word) + 1); });
  }

  // The program's own launch. Returns what it loaded, which is what its counter must say.
  Word launch(const std::shared_ptr<FakeKernel>& selected, Measurer& measurer) {
    measurer.before(selected);
    gpu.run_kernel(selected->body);
    const Word loaded = gpu.loaded;
    measurer.after("");
    return loaded;
  }
  Word launch(const std::shared_ptr<FakeKernel>& selected) { return launch(selected, replay); }

  [[nodiscard]] const Launch& result(std::uint64_t sequence = 0) const {
    if (reporter.done.count(sequence) != 1) throw std::logic_error(concat("launch ", sequence, " is not done once"));
    return reporter.done.find(sequence)->second;
  }
  // -1 if it was not measured.
  [[nodiscard]] double counter(std::uint64_t sequence = 0) const {
    return result(sequence).counters.find("loaded").value_or(-1);
  }

  FakeDevice gpu;
  FakeCounters counters{gpu};
  FakeInstructionProfiler sampler{gpu}, instruction_counter{gpu};
  Hardware hardware{gpu, counters, sampler, instruction_counter};
  FakeReporter reporter;
  Request request;
  ChunkStore store{gpu};
  TimeBudget budget;
  FakeRunner runner{gpu, reporter};
  KernelReplay replay{hardware, store, request, reporter, budget, runner};
  std::uint64_t next_sequence = 0;
};

}  // namespace warpgauge::fakes
