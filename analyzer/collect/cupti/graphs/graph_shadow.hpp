#pragma once

#include <functional>
#include <optional>

#include "collect/cupti/device/kernel_call.hpp"
#include "collect/replay/graph_replay.hpp"
#include "collect/selection/nvtx_ranges.hpp"

namespace warpgauge {

// What is known of a launch only while it is captured.
struct CapturedLaunch {
  std::string kernel;  // the driver reuses the handles of destroyed nodes
  OpenRanges ranges;
  Origin origin;
  std::string settings;
};
using CapturedLaunches = std::map<CUgraphNode, CapturedLaunch>;

// The driver tells a conditional node's graphs only when it makes the node.
using ConditionalBodies = std::map<CUgraphNode, std::vector<CUgraph>>;

// A copy of an executable graph, which the driver gives no way to read. It follows the program's updates.
class GraphShadow {
 public:
  struct Node {
    CUgraphNode handle = nullptr;
    CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY;
    bool enabled = true;
    std::optional<KernelCall> kernel;
    std::string name;
    CapturedLaunch captured;
    CUDA_MEMCPY3D copy{};
    CUDA_MEMSET_NODE_PARAMS fill{};
    Span memory;  // allocated or freed
    std::shared_ptr<GraphShadow> child;
    std::vector<std::shared_ptr<GraphShadow>> bodies;  // of a conditional node, if they are known
  };

  GraphShadow() = default;
  explicit GraphShadow(CUgraph graph, const ConditionalBodies& bodies = {});

  // Takes the parameters of a graph of the same shape. The program goes on naming nodes by the first graph's handles.
  void update(CUgraph graph, const ConditionalBodies& bodies = {});
  void take_captured(const CapturedLaunches& captured);
  Node* find(CUgraphNode handle);
  static void set_kernel(Node& node, const CUDA_KERNEL_NODE_PARAMS& params);

  // Visits the enabled nodes, those of child graphs and bodies too, in an order in which they can run.
  void visit(const std::function<void(const Node&)>& action) const;

  bool has_memory_nodes = false;
  std::string unreadable;  // why not even its kernels are known
  std::string hazard;      // set when the copy can no longer be trusted

 private:
  std::vector<Node> nodes_;
  std::vector<std::size_t> order_;
};

// `selected` maps the nodes to measure to the records that the selector has started.
std::unique_ptr<GraphRun> make_graph_run(const GraphShadow& graph, std::map<const GraphShadow::Node*, Launch> selected,
                                         CudaDevice& device, ProcessState& process);

}  // namespace warpgauge
