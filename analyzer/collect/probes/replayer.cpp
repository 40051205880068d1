#include "collect/probes/replayer.hpp"

#include <algorithm>

namespace warpgauge {

LaunchIndices Replayer::live() const {
  LaunchIndices indices;
  for (std::size_t i = 0; i < launches.size(); ++i) {
    if (launches[i].kernel->record.status != Status::skipped) indices.push_back(i);
  }
  return indices;
}

void Replayer::for_each_live(Status on_failure, const char* what, const std::function<void(std::size_t)>& step) {
  for (const std::size_t i : live()) {
    try {
      step(i);
    } catch (const DeviceError& error) {
      record(i).fail(on_failure, problem_from(error, what));
    } catch (const Skip& skip) {
      record(i).fail(on_failure, skip.problem);
    }
  }
}

ReplayCost Replayer::cost_of(const LaunchIndices& indices) const {
  ReplayCost cost;
  for (const std::size_t i : indices) {
    cost.kernels += launches[i].kernel_time;
    cost.runs += std::max(launches[i].kernel_time, launches[i].run_time);
  }
  return cost;
}

void Replayer::restore(std::size_t i, Cache cache) {
  rewinder.rewind(i);
  if (request.evict_l2) {
    hardware.device.evict_l2();
  } else if (cache == Cache::disturbed) {
    run_timed(i);
    rewinder.rewind(i);
  }
}

double Replayer::run_timed(std::size_t i) {
  hardware.device.start_timer();
  launches[i].kernel->launch();
  hardware.device.stop_timer();
  await(Seconds(request.timeout_seconds));
  return hardware.device.read_timer();
}

void Replayer::while_patching(const LaunchIndices& indices, const std::function<void()>& step) {
  const auto is_closed = [this](std::size_t i) { return record(i).is_closed(); };
  std::all_of(indices.begin(), indices.end(), is_closed) ? step() : hardware.device.run_patching_step(step);
}

void Replayer::await_instrumented() {
  constexpr int slowdown = 100;
  await(Seconds(request.timeout_seconds) * slowdown);
}

void Replayer::await(Seconds bound) {
  if (hardware.device.wait_idle(bound)) return;
  if (!hardware.device.wait_idle(Seconds(request.timeout_seconds)))
    throw Unrecoverable("a replay of the kernel does not end");
  throw Skip(cannot_replay("A replay did not finish within the --timeout."));
}

void Replayer::show_progress(const LaunchIndices& indices, const std::string& activity, double seconds_left) {
  const std::string subject =
      indices.size() == 1 ? KernelName(record(indices.front()).mangled).brief : counted(indices.size(), "launch");
  reporter.send(message::Progress{concat(subject, ": ", activity), seconds_left});
}

}  // namespace warpgauge
