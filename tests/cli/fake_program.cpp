// Plays a profiled program and its collector, with the launches of a recording:
//   fake_program RECORDING [crash | fail | forbidden | rename NAME | version TEXT]

#include <cstdio>
#include <cstdlib>

#include "capture/capture_file.hpp"
#include "collect/launcher_link.hpp"
#include "collect/selection/selector.hpp"

int main(int argc, char** argv) {
  using namespace warpgauge;
  const Strings words(argv, argv + argc);
  const std::string mode = words.size() > 2 ? words[2] : "";
  const Capture recording = load_capture(words.at(1));
  const auto link = LauncherLink::connect();
  if (mode == "version") {
    message::Hello hello = hello_of_this_process();
    hello.protocol = words.at(3);
    try {
      link->ask(hello);
    } catch (const DeviceError&) {
      std::puts("refused");
    }
    return 0;
  }
  const Request request = link->introduce();
  link->ask(message::DeviceReady{recording.devices.at(0)});
  const NvtxRanges ranges;
  Selector selector(request.selection, ranges);
  std::puts("the program's output");
  std::fflush(stdout);

  for (Launch launch : recording.launches) {
    if (mode == "rename") launch.mangled = words.at(3);
    link->send(message::KernelSeen{launch.mangled});
    if (!selector.name_matches(launch.mangled)) continue;
    const auto begun = selector.select({launch.mangled, 0, 0, launch.grid, launch.block, launch.dynamic_shared});
    if (!begun) continue;
    link->send(message::LaunchBegun{*begun});
    if (mode == "crash" && begun->sequence == 1) std::abort();
    launch.sequence = begun->sequence;
    launch.occurrence = begun->occurrence;
    if (!request.sample) launch.samples = nullptr;
    if (mode == "forbidden") {
      launch.counters = {};
      launch.counts = nullptr;
      launch.fail(Status::partial,
                  {ProblemCode::counters_forbidden, "No counters: they are restricted to administrators.", ""});
    }
    link->send(message::LaunchDone{launch});
  }
  link->send(selector.tally());
  return mode == "fail" ? 7 : 0;
}
