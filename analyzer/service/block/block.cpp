#include "service/block/block.hpp"

#include <unistd.h>

#include "base/debug_log.hpp"
#include "base/parallel.hpp"
#include "collect/cupti/collector/collector.hpp"
#include "collect/cupti/host/host.hpp"
#include "collect/launcher_link.hpp"
#include "run/launcher/neighbours.hpp"
#include "run/triage.hpp"

namespace warpgauge {
namespace {

// These are never destroyed, since CUDA calls come until the process ends.
Collector* collector = nullptr;

NvtxRanges& nvtx_ranges() {
  static auto& ranges = *new NvtxRanges;
  return ranges;
}

// One library serves all blocks, so that each function is disassembled only once.
CodeLibrary& code_library() {
  static auto& library = *new CodeLibrary;
  return library;
}

Strings own_command() {
  std::string line = read_file("/proc/self/cmdline", std::size_t{16} << 20U);
  if (line.ends_with('\0')) line.pop_back();
  return split(line, '\0');
}

void require_gpu(GpuProbe probe) {
  if (const auto why = why_no_gpu(probe)) throw Skip({ProblemCode::no_gpu, concat("Cannot measure: ", *why, '.'), ""});
}

// Prints a problem that is about to end the process, since no report will show it. Then waits briefly, because a
// notebook forwards stderr from another thread.
void print_fatal_problem(const Problem& problem) {
  write_all(STDERR_FILENO, concat("warpgauge: ", printable(problem.detail),
                                  " Leave that kernel out of the block, or run the program under 'warpgauge "
                                  "--replay-mode application'.\n"));
  std::this_thread::sleep_for(std::chrono::milliseconds(500));
}

}  // namespace

void ask_for_nvtx() { setenv("NVTX_INJECTION64_PATH", collector_library().c_str(), 0); }

int attach_to_nvtx(void* get_export_table) { return connect_nvtx(get_export_table, nvtx_ranges()); }

// Carries the collector's messages to a Block. It can outlive the Block, and then discards the messages.
class Block::Link final : public Reporter {
 public:
  explicit Link(const RunHooks& hooks)
      : recorder_(std::make_unique<Recorder>(hooks)), process_(recorder_->add_process()) {}

  void send(const Message& message) override {
    if (const auto* trouble = std::get_if<message::Trouble>(&message); trouble != nullptr && trouble->stopped_program)
      print_fatal_problem(trouble->problem);
    const std::lock_guard lock(mutex_);
    if (recorder_) recorder_->take(process_, message);
  }

  Message ask(const Message& question) override {
    const std::lock_guard lock(mutex_);
    if (!recorder_) throw DeviceError("the block has ended");
    return recorder_->take(process_, question).value_or(Message());
  }

  RunResult close() {
    const std::lock_guard lock(mutex_);
    return std::exchange(recorder_, nullptr)->finish();
  }

 private:
  std::mutex mutex_;
  std::unique_ptr<Recorder> recorder_;
  std::size_t process_;
};

void attach() {
  if (is_forked_child())
    throw Skip({ProblemCode::no_gpu, "CUDA cannot be used in a process that was forked after it had started.",
                "Spawn it instead."});
  if (collector != nullptr) return;
  require_gpu(GpuProbe::without_starting_cuda);
  const auto finish_at_exit = [] { on_exit([](int /*status*/, void* /*unused*/) { collector->finish(); }, nullptr); };
  collector =
      make_launch_collector(nvtx_ranges(), {.finish_at_exit = finish_at_exit,
                                            .may_be_late = true,
                                            .runner = collector_library().replace_filename("warpgauge") / runner_file})
          .release();
}

Block::Block(Measurement empty, const Settings& settings, Purpose purpose)
    : measurement_(std::move(empty)), profile_(make_profile(measurement_.catalog, measurement_.contents, settings)) {
  attach();
  require_gpu(GpuProbe::starting_cuda_if_unlikely);
  load_nvml();  // while no thread is held back
  profile_.command = own_command();
  profile_.request.defer_first = true;  // a crash would lose the report anyway, so replaying at once gains nothing
  profile_.request.prefers_runner = true;
  if (purpose == Purpose::triage) trace_while_measuring(profile_, measurement_.catalog, measurement_.contents, traces_);
  if (profile_.nvtx) ask_for_nvtx();
  hooks_ = hooks_of(profile_, code_library());
  link_ = std::make_shared<Link>(hooks_);
  collector->start(std::get<Request>(link_->ask(hello_of_this_process())), link_);
  const NoSignals inherited;
  timer_thread_ = std::jthread([](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any alarm;
    while (!alarm.wait_for(lock, stop, std::chrono::milliseconds(40), [&stop] { return stop.stop_requested(); }))
      collector->do_periodic_work();
  });
}

Measurement Block::end() {
  timer_thread_ = {};
  collector->stop();
  debug_log("the block has ended");
  Capture capture = labelled(assemble(profile_, code_library(), link_->close()), profile_, measurement_.contents);
  capture.filtered = true;  // a block covers only part of the program
  capture.has_every_kernel = false;
  capture.filters.clear();
  capture.traces = std::move(traces_);
  if (!capture.traces.empty()) capture.traced = profile_.request.selection;
  measurement_.capture = std::move(capture);
  return std::move(measurement_);
}

}  // namespace warpgauge
