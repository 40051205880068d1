// The driver's streams, launches and graphs. A graph is a chain of kernels.

#include <cstring>
#include <deque>
#include <map>

#include "driver.hpp"

// NOLINTBEGIN(readability-identifier-naming)
struct CUgraphNode_st {
  CUfunction function;
  unsigned blocks, threads;
  std::vector<std::uint64_t> arguments;
  std::vector<void*> pointers{};
  CUgraphNode previous = nullptr;
};
struct CUgraph_st {
  std::deque<CUgraphNode_st> nodes;
  bool spoiled = false;
};
struct CUstream_st {};
// NOLINTEND(readability-identifier-naming)

namespace stand_in {
namespace {

using Captures = std::map<CUstream, CUgraph>;

void run(const CUgraphNode_st& kernel, CUstream stream) {
  const std::uint64_t loaded = kernel.function->body(kernel.arguments, kernel.blocks);
  count_kernel(*kernel.function, loaded);
  profile_instructions(*kernel.function, loaded);
  trace_kernel(*kernel.function, kernel.blocks, kernel.threads, stream);
}

CUresult launch(CUfunction function, unsigned blocks, unsigned threads, CUstream stream, void** parameters) {
  announce_use_of(*function);
  const std::lock_guard lock(state_mutex());
  if (current_context() == nullptr) return CUDA_ERROR_INVALID_CONTEXT;
  if (threads == 0 || (parameters == nullptr && !function->parameter_sizes.empty())) return CUDA_ERROR_INVALID_VALUE;
  CUgraphNode_st kernel{function, blocks, threads, std::vector<std::uint64_t>(function->parameter_sizes.size())};
  for (std::size_t i = 0; i < kernel.arguments.size(); ++i)
    std::memcpy(&kernel.arguments[i], parameters[i], std::min(function->parameter_sizes[i], sizeof(std::uint64_t)));
  const auto capture = the<Captures>().find(stream);
  if (capture == the<Captures>().end()) {
    run(kernel, stream);
    return CUDA_SUCCESS;
  }
  auto& nodes = capture->second->nodes;
  kernel.previous = nodes.empty() ? nullptr : &nodes.back();
  CUgraphNode_st& node = nodes.emplace_back(std::move(kernel));
  for (std::uint64_t& argument : node.arguments) node.pointers.push_back(&argument);
  return CUDA_SUCCESS;
}

}  // namespace

CUresult synchronise() {
  if (the<StickyError>().is_set) return CUDA_ERROR_ILLEGAL_ADDRESS;
  for (const auto& entry : the<Captures>()) entry.second->spoiled = true;
  return the<Captures>().empty() ? CUDA_SUCCESS : CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
}

}  // namespace stand_in

using namespace stand_in;

CUresult cuStreamCreate(CUstream* stream, unsigned /*flags*/) {
  DRIVER_ENTRY;
  *stream = new CUstream_st;
  return CUDA_SUCCESS;
}

CUresult cuStreamDestroy(CUstream stream) {
  delete stream;
  return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream /*stream*/) {
  DRIVER_ENTRY;
  return CUDA_SUCCESS;
}

CUresult cuStreamGetId(CUstream /*stream*/, unsigned long long* id) {
  DRIVER_ENTRY;
  *id = 7;
  return CUDA_SUCCESS;
}

CUresult cuStreamGetCtx(CUstream /*stream*/, CUcontext* context) {
  DRIVER_ENTRY;
  *context = stand_in::current_context();
  return CUDA_SUCCESS;
}

CUresult cuStreamGetCaptureInfo_v3(CUstream /*stream*/, CUstreamCaptureStatus* /*status*/, cuuint64_t* /*id*/,
                                   CUgraph* /*graph*/, const CUgraphNode** /*last*/, const CUgraphEdgeData** /*edges*/,
                                   size_t* /*count*/) {
  return CUDA_ERROR_NOT_SUPPORTED;
}

CUresult cuStreamGetAttribute(CUstream /*stream*/, CUstreamAttrID /*id*/, CUstreamAttrValue* /*value*/) {
  DRIVER_ENTRY;
  return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned x, unsigned y, unsigned z, unsigned width, unsigned height,
                        unsigned depth, unsigned shared, CUstream stream, void** parameters, void** extra) {
  const cuLaunchKernel_params params{function, x, y, z, width, height, depth, shared, stream, parameters, extra};
  WITH_CALLBACKS(params, function->name.c_str(), { return launch(function, x, width, stream, parameters); });
}

CUresult cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction function, void** parameters, void** extra) {
  const cuLaunchKernelEx_params params{config, function, parameters, extra};
  WITH_CALLBACKS(params, function->name.c_str(),
                 { return launch(function, config->gridDimX, config->blockDimX, config->hStream, parameters); });
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus* status) {
  DRIVER_ENTRY;
  *status = the<Captures>().contains(stream) ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE;
  return CUDA_SUCCESS;
}

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode) {
  const cuStreamBeginCapture_v2_params params{stream, mode};
  WITH_CALLBACKS(params, nullptr, {
    locked([&] { the<Captures>()[stream] = new CUgraph_st; });
    return CUDA_SUCCESS;
  });
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph* graph) {
  const cuStreamEndCapture_params params{stream, graph};
  WITH_CALLBACKS(params, nullptr, {
    *graph = locked([&] { return the<Captures>().extract(stream).mapped(); });
    return (*graph)->spoiled ? CUDA_ERROR_STREAM_CAPTURE_INVALIDATED : CUDA_SUCCESS;
  });
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec* executable, CUgraph graph, unsigned long long flags) {
  const cuGraphInstantiateWithFlags_params params{executable, graph, flags};
  WITH_CALLBACKS(params, nullptr, {
    *executable = reinterpret_cast<CUgraphExec>(graph);
    return CUDA_SUCCESS;
  });
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream) {
  const cuGraphLaunch_params params{executable, stream};
  WITH_CALLBACKS(params, nullptr, {
    const std::lock_guard lock(state_mutex());
    if (in_counter_pass()) return CUDA_ERROR_UNKNOWN;
    for (const auto& node : reinterpret_cast<CUgraph>(executable)->nodes) run(node, stream);
    return CUDA_SUCCESS;
  });
}

CUresult cuGraphGetNodes(CUgraph graph, CUgraphNode* nodes, size_t* count) {
  DRIVER_ENTRY;
  *count = graph->nodes.size();
  for (std::size_t i = 0; i < *count && nodes != nullptr; ++i) nodes[i] = &graph->nodes[i];
  return CUDA_SUCCESS;
}

CUresult cuGraphNodeGetDependencies_v2(CUgraphNode node, CUgraphNode* dependencies, CUgraphEdgeData* /*edges*/,
                                       size_t* count) {
  DRIVER_ENTRY;
  *count = node->previous != nullptr ? 1 : 0;
  if (dependencies != nullptr) *dependencies = node->previous;
  return CUDA_SUCCESS;
}

CUresult cuGraphNodeGetType(CUgraphNode /*node*/, CUgraphNodeType* type) {
  DRIVER_ENTRY;
  *type = CU_GRAPH_NODE_TYPE_KERNEL;
  return CUDA_SUCCESS;
}

CUresult cuGraphKernelNodeGetParams(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS* params) {
  DRIVER_ENTRY;
  *params = {node->function,        node->blocks, 1,       1,      node->threads, 1, 1, 0,
             node->pointers.data(), nullptr,      nullptr, nullptr};
  return CUDA_SUCCESS;
}

CUresult cuGraphKernelNodeGetAttribute(CUgraphNode /*node*/, CUkernelNodeAttrID /*id*/,
                                       CUkernelNodeAttrValue* /*value*/) {
  DRIVER_ENTRY;
  return CUDA_SUCCESS;
}
