#include <array>
#include <deque>

#include "collect/cupti/graphs/graph_shadow.hpp"
#include "collect/cupti/tracking/safety.hpp"

namespace warpgauge {
namespace {

using Node = GraphShadow::Node;

// Nodes that act outside the GPU (host functions, events, copies to the host) are left out: the program's own graph
// launch has run them once already.
class CudaGraphRun final : public GraphRun {
 public:
  CudaGraphRun(const GraphShadow& graph, std::map<const Node*, Launch>& selected, CudaDevice& device,
               ProcessState& process)
      : device_(device), process_(process) {
    hazard = graph.hazard;
    graph.visit([&](const Node& node) {
      if (node.kernel) add_kernel(node, selected);
      if (node.type == CU_GRAPH_NODE_TYPE_HOST) note_write_to_host();
      if (node.type == CU_GRAPH_NODE_TYPE_MEMCPY) add_copy(node.copy);
      if (node.type == CU_GRAPH_NODE_TYPE_MEMSET) add_fill(node.fill);
      if (node.type == CU_GRAPH_NODE_TYPE_MEM_ALLOC) allocations_.push_back(node.memory);
      if (node.type == CU_GRAPH_NODE_TYPE_MEM_FREE && !is_allocated_here(node.memory.base)) {
        hazard = "It frees memory that another graph allocated.";
      }
      if (const auto [safety, name] = class_of_node(node.type); safety >= Safety::hides)
        hazard = concat("It has a node of type ", name, '.');
    });
    for (const auto& kernel : kernels_) {
      // Memory that the graph allocates has no pages yet, and is not the program's to save.
      CudaKernel outside(kernel->call, kernel->record, device_, process_);
      for (const Span allocation : allocations_) outside.call.relocate(allocation, 0);

      outside.find_roots();
      append(roots, outside.roots);
      append(lone_words, outside.lone_words);
      may_be_pageable = may_be_pageable || outside.may_be_pageable;
      signals_host = signals_host || outside.signals_host;
      if (outside.record.is_closed()) watch = std::min(watch, HostWatch::Scope::likely);
      if (!outside.hazard.empty() && hazard.empty())
        hazard = concat("Of its kernel ", KernelName(kernel->record.mangled).brief, ": ", outside.hazard);
    }
  }
  CudaGraphRun(const CudaGraphRun&) = delete;
  CudaGraphRun& operator=(const CudaGraphRun&) = delete;
  ~CudaGraphRun() override {
    for (const Buffer& buffer : stand_ins_) process_.memory.remove(buffer.span().base);
  }

  // The graph's own allocations exist only while it runs, so the nodes get memory of ours in their place.
  void prepare() override {
    for (const Span allocation : merged_allocations()) {
      const Buffer& buffer = stand_ins_.emplace_back(device_, allocation.size);
      if (!buffer) throw Skip({ProblemCode::no_room, "There is no room for the memory that it allocates.", ""});
      const Address to = buffer.span().base;
      process_.memory.add(to, {allocation.size, MemoryMap::Origin::plain, device_.context()});
      const auto move = [&](CUdeviceptr& pointer) {
        if (pointer >= allocation.base && pointer < allocation.end()) pointer += to - allocation.base;
      };
      for (const auto& kernel : kernels_) kernel->call.relocate(allocation, to);
      for (auto& fill : fills_) move(fill.dst);
      for (auto& copy : copies_) {
        move(copy.srcDevice);
        move(copy.dstDevice);
      }
    }
    for (const auto& step : steps) {
      if (step.selected) static_cast<CudaKernel&>(*step.selected).find_roots();
    }
  }

  // In the runner, the graph's own allocations keep their addresses.
  void describe(RunnerJob& job) const override {
    if (uses_unsaved_memory_) throw Skip(cannot_replay("It copies pageable host memory or a CUDA array."));
    for (const Span span : merged_allocations()) job.work.temporaries.push_back({span.base, span.size});
    auto kernel = kernels_.begin();
    for (std::size_t i = 0; i < steps.size(); ++i) {
      if (const auto other = other_steps_.find(i); other != other_steps_.end()) {
        job.work.steps.push_back(other->second);
      } else {
        job.add_kernel(**kernel++, steps[i].selected != nullptr);
      }
    }
  }

 private:
  void note_write_to_host() { watch = HostWatch::Scope::managed; }

  template <class Parameters>
  void describe_next_step(SavedWork::Step::Kind kind, const Parameters& parameters) {
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(&parameters);
    other_steps_[steps.size()] = {.kind = kind, .node = {bytes, bytes + sizeof parameters}};
  }

  [[nodiscard]] bool is_allocated_here(Address address) const {
    return std::any_of(allocations_.begin(), allocations_.end(),
                       [address](Span span) { return address >= span.base && address < span.end(); });
  }

  // The driver reuses the addresses of an allocation that the graph has freed.
  [[nodiscard]] std::vector<Span> merged_allocations() const {
    std::vector<Span> sorted = allocations_;
    std::sort(sorted.begin(), sorted.end());
    std::vector<Span> merged;
    for (const Span span : sorted) {
      if (merged.empty() || span.base >= merged.back().end()) merged.push_back(span);
      merged.back().size = std::max(merged.back().end(), span.end()) - merged.back().base;
    }
    return merged;
  }

  // False for memory that need not be written again.
  bool add_destination(Address address) {
    if (is_allocated_here(address)) return true;
    device_.adopt_at(std::array{address});
    const auto found = process_.memory.find(address);
    const bool on_host = !found || found->second.origin == MemoryMap::Origin::pinned;
    if (!on_host) roots.push_back(address);
    if (on_host) note_write_to_host();
    return !on_host;
  }

  void add_kernel(const Node& node, std::map<const Node*, Launch>& selected) {
    const auto chosen = selected.find(&node);
    Launch record = chosen != selected.end() ? std::move(chosen->second) : Launch();
    record.mangled = node.name;
    const auto kernel =
        kernels_.emplace_back(std::make_shared<CudaKernel>(*node.kernel, std::move(record), device_, process_));
    steps.push_back({[kernel] { kernel->launch(); }, chosen != selected.end() ? kernel : nullptr});
  }

  void add_copy(const CUDA_MEMCPY3D& params) {
    if (params.dstMemoryType == CU_MEMORYTYPE_HOST) {
      return note_write_to_host();
    }
    if (params.dstMemoryType == CU_MEMORYTYPE_ARRAY && !process_.memory.mark_writable(params.dstArray))
      hazard = "It copies to an array that is not tracked.";
    if (params.dstMemoryType != CU_MEMORYTYPE_ARRAY && !add_destination(params.dstDevice)) return;
    // The runner maps pinned memory for its GPU alone.
    CUDA_MEMCPY3D on_gpu = params;
    if (params.srcMemoryType == CU_MEMORYTYPE_HOST) on_gpu.srcDevice = reinterpret_cast<Address>(params.srcHost);
    on_gpu.srcMemoryType = on_gpu.dstMemoryType = CU_MEMORYTYPE_DEVICE;
    sources.push_back(on_gpu.srcDevice);
    device_.adopt_at(std::array{Address{on_gpu.srcDevice}});
    uses_unsaved_memory_ = uses_unsaved_memory_ || params.srcMemoryType == CU_MEMORYTYPE_ARRAY ||
                           params.dstMemoryType == CU_MEMORYTYPE_ARRAY ||
                           !(process_.memory.holds(on_gpu.srcDevice) || is_allocated_here(on_gpu.srcDevice));
    describe_next_step(SavedWork::Step::Kind::copy, on_gpu);
    steps.push_back(
        {[this, &copy = copies_.emplace_back(params)] { CU_CALL(cuMemcpy3DAsync, &copy, device_.stream()); }, nullptr});
  }

  void add_fill(const CUDA_MEMSET_NODE_PARAMS& params) {
    if (!add_destination(params.dst)) return;
    describe_next_step(SavedWork::Step::Kind::fill, params);
    steps.push_back({[this, &fill = fills_.emplace_back(params)] { device_.fill(fill); }, nullptr});
  }

  CudaDevice& device_;
  ProcessState& process_;
  std::vector<std::shared_ptr<CudaKernel>> kernels_;
  std::deque<CUDA_MEMCPY3D> copies_;
  std::deque<CUDA_MEMSET_NODE_PARAMS> fills_;
  std::vector<Span> allocations_;
  std::deque<Buffer> stand_ins_;
  std::map<std::size_t, SavedWork::Step> other_steps_;  // those that are no kernels, by their index
  bool uses_unsaved_memory_ = false;
};

}  // namespace

std::unique_ptr<GraphRun> make_graph_run(const GraphShadow& graph, std::map<const Node*, Launch> selected,
                                         CudaDevice& device, ProcessState& process) {
  return std::make_unique<CudaGraphRun>(graph, selected, device, process);
}

}  // namespace warpgauge
