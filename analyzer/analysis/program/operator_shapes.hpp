#pragma once

#include <optional>

#include "capture/trace.hpp"

namespace warpgauge {

// What the input shapes of a PyTorch operator say of its work.
struct OperatorShapes {
  using Sizes = std::vector<std::uint64_t>;
  struct Gemm {
    double flops = 0;
    double result = 0;              // elements
    std::array<Sizes, 2> operands;  // as they were given
  };

  explicit OperatorShapes(const Origin& origin);

  // The inputs with this many elements.
  [[nodiscard]] std::size_t count_of(double elements) const;
  // No sizes if there is no input.
  [[nodiscard]] Sizes largest() const;

  std::vector<Sizes> inputs;
  std::optional<Gemm> gemm;
};

// 0 without sizes.
double elements_of(const OperatorShapes::Sizes& sizes);
// "16x1024"
std::string shape_text(const OperatorShapes::Sizes& sizes);

}  // namespace warpgauge
