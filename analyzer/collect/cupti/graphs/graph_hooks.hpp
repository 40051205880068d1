#pragma once

#include "collect/cupti/graphs/graph_shadow.hpp"
#include "collect/cupti/tracking/hooks.hpp"

namespace warpgauge {

// The program's executable graphs. Thread-safe, as far as the program may use one graph from several threads.
struct Graphs {
  std::mutex mutex;
  std::map<CUgraphExec, std::shared_ptr<GraphShadow>> shadows;
  CapturedLaunches captured;
  ConditionalBodies bodies;

  std::shared_ptr<GraphShadow> find(CUgraphExec graph);
  // Just after a launch has added a node to the stream's capture.
  void note_captured(CUstream stream, CapturedLaunch launch);
};

void add_graph_hooks(Hooks& hooks, Graphs& graphs);

}  // namespace warpgauge
