#include "collect/cupti/graphs/graph_shadow.hpp"

#include <queue>

namespace warpgauge {
namespace {

std::vector<CUgraphNode> dependencies_of(CUgraphNode node) {
  std::size_t count = 0;
  CU_CALL(cuGraphNodeGetDependencies_v2, node, nullptr, nullptr, &count);
  std::vector<CUgraphNode> nodes(count);
  std::vector<CUgraphEdgeData> edges(count);
  if (count > 0) CU_CALL(cuGraphNodeGetDependencies_v2, node, nodes.data(), edges.data(), &count);
  return nodes;
}

// Of the nodes that are ready, the one made first: for a captured graph, that is the order of the program's calls.
std::vector<std::size_t> running_order(const std::vector<CUgraphNode>& handles) {
  std::map<CUgraphNode, std::vector<std::size_t>> dependents;
  std::vector<std::size_t> waits_for(handles.size());
  std::priority_queue<std::size_t, std::vector<std::size_t>, std::greater<>> ready;
  for (std::size_t i = 0; i < handles.size(); ++i) {
    for (CUgraphNode dependency : dependencies_of(handles[i])) {
      dependents[dependency].push_back(i);
      ++waits_for[i];
    }
    if (waits_for[i] == 0) ready.push(i);
  }
  std::vector<std::size_t> order;
  while (!ready.empty()) {
    order.push_back(ready.top());
    ready.pop();
    for (const std::size_t next : dependents[handles[order.back()]]) {
      if (--waits_for[next] == 0) ready.push(next);
    }
  }
  return order;
}

void read_kernel(GraphShadow::Node& node) {
  CUDA_KERNEL_NODE_PARAMS params{};
  CU_CALL(cuGraphKernelNodeGetParams, node.handle, &params);
  GraphShadow::set_kernel(node, params);
  for (const auto id : {CU_LAUNCH_ATTRIBUTE_COOPERATIVE, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
                        CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE,
                        CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW, CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE}) {
    CUlaunchAttribute attribute{};
    attribute.id = id;
    const bool read = CU_TRY(cuGraphKernelNodeGetAttribute, node.handle, id, &attribute.value) == CUDA_SUCCESS;
    // Each of these starts with a field that is 0 when the attribute is not set.
    if (read && (attribute.value.cooperative != 0 || attribute.value.accessPolicyWindow.num_bytes != 0)) {
      node.kernel->add_attribute(attribute);
    }
  }
}

GraphShadow::Node read_node(CUgraphNode handle, const ConditionalBodies& bodies) {
  GraphShadow::Node node;
  node.handle = handle;
  CU_CALL(cuGraphNodeGetType, handle, &node.type);
  if (node.type == CU_GRAPH_NODE_TYPE_KERNEL) read_kernel(node);
  if (node.type == CU_GRAPH_NODE_TYPE_MEMCPY) CU_CALL(cuGraphMemcpyNodeGetParams, handle, &node.copy);
  if (node.type == CU_GRAPH_NODE_TYPE_MEMSET) CU_CALL(cuGraphMemsetNodeGetParams, handle, &node.fill);
  if (node.type == CU_GRAPH_NODE_TYPE_GRAPH) {
    CUgraph child = nullptr;
    CU_CALL(cuGraphChildGraphNodeGetGraph, handle, &child);
    node.child = std::make_shared<GraphShadow>(child);
  }
  if (node.type == CU_GRAPH_NODE_TYPE_CONDITIONAL && bodies.contains(handle)) {
    for (CUgraph body : bodies.at(handle)) node.bodies.push_back(std::make_shared<GraphShadow>(body, bodies));
  }
  if (node.type == CU_GRAPH_NODE_TYPE_MEM_ALLOC) {
    CUDA_MEM_ALLOC_NODE_PARAMS params{};
    CU_CALL(cuGraphMemAllocNodeGetParams, handle, &params);
    node.memory = {params.dptr, params.bytesize};
  }
  if (node.type == CU_GRAPH_NODE_TYPE_MEM_FREE) {
    CUdeviceptr address = 0;
    CU_CALL(cuGraphMemFreeNodeGetParams, handle, &address);
    node.memory = {address, 0};
  }
  return node;
}

}  // namespace

GraphShadow::GraphShadow(CUgraph graph, const ConditionalBodies& bodies) {
  std::size_t count = 0;
  CU_CALL(cuGraphGetNodes, graph, nullptr, &count);
  std::vector<CUgraphNode> handles(count);
  if (count > 0) CU_CALL(cuGraphGetNodes, graph, handles.data(), &count);
  for (CUgraphNode handle : handles) nodes_.push_back(read_node(handle, bodies));
  order_ = running_order(handles);
  visit([this](const Node& node) { has_memory_nodes = has_memory_nodes || node.memory.base != 0; });
}

void GraphShadow::update(CUgraph graph, const ConditionalBodies& bodies) {
  GraphShadow fresh(graph, bodies);
  if (fresh.nodes_.size() != nodes_.size()) throw DeviceError("an update changed the number of nodes");
  for (std::size_t i = 0; i < nodes_.size(); ++i) {
    Node& node = fresh.nodes_[fresh.order_[i]];
    node.handle = nodes_[order_[i]].handle;
    node.enabled = nodes_[order_[i]].enabled;
    node.captured = nodes_[order_[i]].captured;
  }
  *this = std::move(fresh);
}

GraphShadow::Node* GraphShadow::find(CUgraphNode handle) {
  for (Node& node : nodes_) {
    if (node.handle == handle) return &node;
    if (Node* inner = node.child ? node.child->find(handle) : nullptr) return inner;
    for (const auto& body : node.bodies) {
      if (Node* inner = body->find(handle)) return inner;
    }
  }
  return nullptr;
}

void GraphShadow::take_captured(const CapturedLaunches& captured) {
  for (Node& node : nodes_) {
    const auto found = captured.find(node.handle);
    if (found != captured.end() && found->second.kernel == node.name) node.captured = found->second;
    for (const auto& body : node.bodies) body->take_captured(captured);
  }
}

void GraphShadow::set_kernel(Node& node, const CUDA_KERNEL_NODE_PARAMS& params) {
  const CUlaunchConfig config{
      params.gridDimX,  params.gridDimY,       params.gridDimZ, params.blockDimX, params.blockDimY,
      params.blockDimZ, params.sharedMemBytes, nullptr,         nullptr,          0};
  CUfunction handle = params.func != nullptr ? params.func : reinterpret_cast<CUfunction>(params.kern);
  KernelCall call({handle, config, params.kernelParams, params.extra, false});
  if (node.kernel) {
    call.attributes = node.kernel->attributes;
    call.hazard = node.kernel->hazard;
  }
  const char* name = nullptr;
  CU_CALL(cuFuncGetName, &name, call.function);
  node.name = name;
  node.kernel = std::move(call);
}

void GraphShadow::visit(const std::function<void(const Node&)>& action) const {
  for (const std::size_t i : order_) {
    if (nodes_[i].enabled) action(nodes_[i]);
    if (nodes_[i].child) nodes_[i].child->visit(action);
    for (const auto& body : nodes_[i].bodies) body->visit(action);
  }
}

}  // namespace warpgauge
