#pragma once

// A launch's origin is its outermost ATen operator, but most of the ranges of PyTorch's observer are those of the
// operators inside that one. These functions of PyTorch's let a thread run them unobserved.

#include <cstdint>

namespace warpgauge {

struct TorchNesting {
  void (*enable_observers)(bool on);        // on this thread
  bool (*has_global_observers)();           // the program's, such as an execution trace, which must see every operator
  std::uint64_t (*next_sequence_number)();  // that this thread's next node of a backward pass gets
};

// Call it once the program has imported PyTorch.
void find_torch_nesting();
// Null until `find_torch_nesting` has found all three functions.
const TorchNesting* torch_nesting();

}  // namespace warpgauge
