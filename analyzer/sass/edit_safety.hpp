#pragma once

#include "sass/data_flow.hpp"
#include "sass/edit.hpp"
#include "sass/purpose.hpp"

namespace warpgauge {

// Says which instructions of a kernel can be removed or broadcast so that the rest still runs the same instructions on
// the same addresses. An edited instruction leaves garbage, which is followed through registers and memory. It must
// reach no address, no branch and no wait. The exception is a guard that was the same for every thread, every time,
// in the recorded run: that guard is fixed at its value.
class EditSafety {
 public:
  struct Count {
    double executed = 0, threads = 0;  // warps, and the threads whose guard was on
  };
  // `counts` and `purposes` have an entry for each instruction. `arrays` has one for each array that the arguments
  // point to, with the arguments that do. All must outlive this object.
  EditSafety(const FunctionCode& function, std::span<const Decoded> code, std::span<const Purpose> purposes,
             std::vector<Count> counts, std::vector<ArgumentMask> arrays);

  // The edit for those of the `chosen` instructions that are safe, and the guards that must then be fixed.
  [[nodiscard]] Edits safe_edits(const std::vector<std::size_t>& chosen, Edit edit) const;

 private:
  using Node = DataFlow::Node;

  void link_through_memory();
  // The nodes that stand for the memory which the instruction reads, or writes.
  std::vector<Node> memory_of(std::size_t i, bool written);
  Node place(const std::string& space, const std::string& part, bool written);
  void link(Node from, Node to);
  [[nodiscard]] std::optional<Edit> constant_guard(std::size_t i) const;
  [[nodiscard]] bool may_edit(std::size_t i, Edit edit) const;
  // The inputs that decide where the instruction goes, what it accesses, and whether it runs.
  [[nodiscard]] std::vector<Node> steering_inputs(std::size_t i) const;
  [[nodiscard]] std::optional<Node> guard_of(std::size_t i) const;

  const FunctionCode& function_;
  std::span<const Decoded> code_;
  std::span<const Purpose> purposes_;
  std::vector<Count> counts_;
  std::vector<ArgumentMask> arrays_;
  DataFlow flow_;
  std::vector<std::vector<Node>> sources_, readers_;  // those of `flow_`, and those through memory
  std::map<std::string, Node> places_;
  bool calls_out_ = false;      // it calls a function whose code is not here
  bool has_mbarriers_ = false;  // or other asynchronous waits, whose state is in shared memory
};

}  // namespace warpgauge
