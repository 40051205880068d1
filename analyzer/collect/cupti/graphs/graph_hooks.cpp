#include "collect/cupti/graphs/graph_hooks.hpp"

#include <cupti.h>

namespace warpgauge {
namespace {

using Node = GraphShadow::Node;

// If a change cannot be followed, the graph is marked as unsafe to replay, so that it is skipped and not mismeasured.
template <class P, class Change>
void on_change(Hook& hook, Graphs& graphs, Change change) {
  hook.succeeded = [&graphs, change](const Call& call) {
    const auto shadow = graphs.find(call.as<P>().hGraphExec);
    if (!shadow) return;
    try {
      change(*shadow, call.as<P>());
    } catch (const DeviceError& error) {
      shadow->hazard = concat("An update of it could not be followed (", error.what(), ").");
    }
  };
}

template <class P, class Change>
void on_node_change(Hook& hook, Graphs& graphs, Change change) {
  on_change<P>(hook, graphs, [change](GraphShadow& shadow, const P& p) {
    Node* node = shadow.find(p.hNode);
    if (node == nullptr) throw DeviceError("unknown node");
    change(*node, p);
  });
}

void set_any_node(Node& node, const CUgraphNodeParams& params) {
  if (params.type == CU_GRAPH_NODE_TYPE_KERNEL) {
    const auto& k = params.kernel;
    GraphShadow::set_kernel(node, {k.func, k.gridDimX, k.gridDimY, k.gridDimZ, k.blockDimX, k.blockDimY, k.blockDimZ,
                                   k.sharedMemBytes, k.kernelParams, k.extra, k.kern, k.ctx});
  }
  if (params.type == CU_GRAPH_NODE_TYPE_MEMCPY) node.copy = params.memcpy.copyParams;
  if (params.type == CU_GRAPH_NODE_TYPE_MEMSET) {
    const auto& m = params.memset;
    node.fill = {m.dst, m.pitch, m.value, m.elementSize, m.width, m.height};
  }
  if (params.type == CU_GRAPH_NODE_TYPE_GRAPH) node.child->update(params.graph.graph);
}

}  // namespace

std::shared_ptr<GraphShadow> Graphs::find(CUgraphExec graph) {
  const std::lock_guard lock(mutex);
  const auto found = shadows.find(graph);
  return found == shadows.end() ? nullptr : found->second;
}

void Graphs::note_captured(CUstream stream, CapturedLaunch launch) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  const CUgraphNode* last = nullptr;
  const CUgraphEdgeData* edges = nullptr;
  std::size_t count = 0;
#if CUDA_VERSION < 13000
  CU_TRY(cuStreamGetCaptureInfo_v3, stream, &status, nullptr, nullptr, &last, &edges, &count);
#else
  CU_TRY(cuStreamGetCaptureInfo, stream, &status, nullptr, nullptr, &last, &edges, &count);
#endif
  const std::lock_guard lock(mutex);
  if (count == 1) captured[*last] = std::move(launch);
}

void add_graph_hooks(Hooks& hooks, Graphs& graphs) {
  // All of these parameter blocks begin with the same two fields.
  for (const char* name :
       {"cuGraphInstantiate", "cuGraphInstantiate_v2", "cuGraphInstantiateWithFlags", "cuGraphInstantiateWithParams"}) {
    hooks[name].succeeded = [&graphs](const Call& call) {
      const auto& p = call.as<cuGraphInstantiateWithFlags_params>();
      auto shadow = std::make_shared<GraphShadow>();
      const std::lock_guard lock(graphs.mutex);
      try {
        *shadow = GraphShadow(p.hGraph, graphs.bodies);
      } catch (const DeviceError& error) {
        shadow->unreadable = error.what();
      }
      shadow->take_captured(graphs.captured);
      graphs.shadows[*p.phGraphExec] = shadow;
    };
  }
  const auto added = [&graphs](const auto& p) {
    if (p.nodeParams->type != CU_GRAPH_NODE_TYPE_CONDITIONAL) return;
    const auto& made = p.nodeParams->conditional;
    const std::lock_guard lock(graphs.mutex);
    graphs.bodies[*p.phGraphNode].assign(made.phGraph_out, made.phGraph_out + made.size);
  };
  hooks["cuGraphAddNode"].succeeded = [added](const Call& call) { added(call.as<cuGraphAddNode_params>()); };
  hooks["cuGraphAddNode_v2"].succeeded = [added](const Call& call) { added(call.as<cuGraphAddNode_v2_params>()); };
  hooks["cuGraphExecDestroy"].entering = [&graphs](const Call& call) {
    const std::lock_guard lock(graphs.mutex);
    graphs.shadows.erase(call.as<cuGraphExecDestroy_params>().hGraphExec);
  };
  for (const char* name : {"cuGraphExecUpdate", "cuGraphExecUpdate_v2"}) {
    on_change<cuGraphExecUpdate_v2_params>(hooks[name], graphs, [&graphs](GraphShadow& shadow, const auto& p) {
      const std::lock_guard lock(graphs.mutex);
      shadow.update(p.hGraph, graphs.bodies);
    });
  }
  on_node_change<cuGraphExecKernelNodeSetParams_v2_params>(
      hooks["cuGraphExecKernelNodeSetParams_v2"], graphs,
      [](Node& node, const auto& p) { GraphShadow::set_kernel(node, *p.nodeParams); });
  on_node_change<cuGraphExecKernelNodeSetParams_params>(
      hooks["cuGraphExecKernelNodeSetParams"], graphs, [](Node& node, const auto& p) {
        const auto& k = *p.nodeParams;
        GraphShadow::set_kernel(node, {k.func, k.gridDimX, k.gridDimY, k.gridDimZ, k.blockDimX, k.blockDimY,
                                       k.blockDimZ, k.sharedMemBytes, k.kernelParams, k.extra, nullptr, nullptr});
      });
  on_node_change<cuGraphExecMemcpyNodeSetParams_params>(hooks["cuGraphExecMemcpyNodeSetParams"], graphs,
                                                        [](Node& node, const auto& p) { node.copy = *p.copyParams; });
  on_node_change<cuGraphExecMemsetNodeSetParams_params>(hooks["cuGraphExecMemsetNodeSetParams"], graphs,
                                                        [](Node& node, const auto& p) { node.fill = *p.memsetParams; });
  on_node_change<cuGraphExecChildGraphNodeSetParams_params>(
      hooks["cuGraphExecChildGraphNodeSetParams"], graphs,
      [](Node& node, const auto& p) { node.child->update(p.childGraph); });
  on_node_change<cuGraphExecNodeSetParams_params>(hooks["cuGraphExecNodeSetParams"], graphs,
                                                  [](Node& node, const auto& p) { set_any_node(node, *p.nodeParams); });
  on_node_change<cuGraphNodeSetEnabled_params>(hooks["cuGraphNodeSetEnabled"], graphs,
                                               [](Node& node, const auto& p) { node.enabled = p.isEnabled != 0; });
}

}  // namespace warpgauge
