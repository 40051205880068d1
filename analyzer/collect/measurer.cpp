#include "collect/measurer.hpp"

namespace warpgauge {
namespace {

constexpr const char* find_the_fault = "compute-sanitizer finds the cause.";

}  // namespace

void report_skipped(Reporter& reporter, Launch launch, const Problem& reason) {
  launch.fail(Status::skipped, reason);
  reporter.send(message::LaunchDone{std::move(launch)});
}

void await_earlier_work(Device& device, Seconds bound) {
  try {
    if (device.wait_idle(bound)) return;
  } catch (const DeviceError& error) {
    throw Skip({ProblemCode::kernel_failed, concat("An earlier kernel of the program failed (", error.what(), ")."),
                find_the_fault});
  }
  throw Skip({ProblemCode::timeout, concat("Other GPU work was still running after ", bound.count(), " s."),
              "If it waits for this kernel, this one cannot be measured alone; otherwise raise --timeout."});
}

void await_launch(Device& device, Seconds bound, const std::string& launch_error) {
  if (!launch_error.empty())
    throw Skip({ProblemCode::launch_refused, concat("The program's own launch was refused (", launch_error, ")."), ""});
  try {
    if (device.wait_idle(bound)) return;
  } catch (const DeviceError& error) {
    throw Skip({ProblemCode::kernel_failed,
                concat("The kernel failed in the program's own launch (", error.what(), ")."), find_the_fault});
  }
  throw Skip({ProblemCode::timeout, concat("The kernel did not finish within ", bound.count(), " s."),
              "If it waits for another kernel or for the host, leave it out with --exclude; if it is only long, raise "
              "--timeout."});
}

}  // namespace warpgauge
