#pragma once

#include <functional>
#include <optional>

#include "capture/trace.hpp"
#include "collect/origins/torch_nesting.hpp"

namespace warpgauge {

// The operators that one thread is inside, from ranges such as "aten::mm, seq = 3, op_id = 7, sizes = [[2, 2], [2,
// 2]]".
class TorchRanges {
 public:
  using FindCaller = std::function<std::optional<Origin>(std::string_view operation)>;

  // Both return true if the range is the program's own, and false if it is an operator's.
  // Without `find_caller`, no range counts as an operator's. With `nesting`, what an ATen operator calls is not
  // observed.
  bool enter(const std::string& range, bool by_observer, const FindCaller& find_caller,
             const TorchNesting* nesting = nullptr);
  // PyTorch's observer also pops where it failed before its push, as on a nested tensor. That ends no range, and gives
  // false.
  bool leave(bool by_observer);
  // Null outside an operator.
  [[nodiscard]] const Origin* origin() const;
  [[nodiscard]] bool is_inside_observed_range() const;
  // Whether any thread has run a backward operator whose forward operator was not seen.
  static bool lacked_a_forward_pass();

 private:
  struct Level {
    bool is_operator = false;
    bool by_observer = false;
    bool has_caller = false;
    Origin origin;
  };
  // An ATen operator for which the observer is turned off.
  struct Hiding {
    const TorchNesting* nesting;
    std::size_t level;
    std::uint64_t first_node;  // the sequence number of the first backward node that it may make
  };
  void leave_hiding_operator(const Hiding& hiding);

  std::vector<Level> levels_;
  std::optional<Hiding> hiding_;
};

}  // namespace warpgauge
