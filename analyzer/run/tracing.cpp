#include "run/tracing.hpp"

#include "base/error.hpp"
#include "base/secrets.hpp"
#include "base/version.hpp"
#include "collect/cupti/host/host.hpp"
#include "run/capture_filter.hpp"

namespace warpgauge {

Traced trace(const Selection& selection, const Sampling& sampling, const Strings& command, const SpawnOptions& spawn,
             const Listener& listener) {
  require_runnable(command, spawn.folder, listener.suggestions);
  if (selection.uses_ranges()) require_nvtx();
  const auto counters = [&sampling](const Strings* absent) {
    const Catalog* catalog = sampling.catalog;
    return catalog != nullptr ? Plan(*catalog, catalog->sampled_metrics(), absent).counters : Strings();
  };
  Request request{.task = Task::timeline, .selection = selection, .candidate_counters = counters(nullptr)};
  request.sampling_interval_ns = sampling.interval_ns;
  request.started_at = steady_seconds();
  const RunHooks hooks{.request = [&request](const ProcessRecord&) { return request; },
                       .plan = [&](const DeviceInfo& device) { return CounterPlan{counters(&device.absent_counters)}; },
                       .progress = listener.progress,
                       .notice = listener.notice,
                       .keeps_counters = true,
                       .window_end = request.window_end()};
  RunResult run = run_program(command, for_collector(spawn), private_file(collector_file), built_with_nvtx(), hooks);

  Traced traced{{.tool_version = version(), .command = mask_secrets(command), .folder = folder_of(spawn)}};
  Capture& capture = traced.capture;
  capture.problems = run.problems;
  capture.notes = run.notes;
  capture.program_failure = run.program_failure;
  traced.interrupted = run.interrupted;
  capture.has_ranges = built_with_nvtx();
  capture.traced = selection;
  for (ProcessRecord& process : run.processes) {
    for (const auto& entry : process.devices) capture.devices.push_back(entry.second);
    capture.traces.push_back(std::move(process.trace));
    traced.keys.push_back(process.key);
    if (!process.said_goodbye) traced.abrupt.push_back(process.key);
  }
  if (run.processes.empty()) {
    if (const auto why = why_no_gpu()) throw MeasureError(concat("cannot measure: ", *why, "."));
  }
  if (capture.problems.empty()) explain_empty_traces(capture);
  return traced;
}

}  // namespace warpgauge
