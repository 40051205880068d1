#include "analysis/program/operator_shapes.hpp"

#include <numeric>

namespace warpgauge {
namespace {

using TensorSizes = OperatorShapes::Sizes;

// The last size of the first operand is summed over. The second is a matrix, a batch of them or a vector.
std::optional<OperatorShapes::Gemm> gemm_of(const TensorSizes& left, const TensorSizes& right, bool is_transposed) {
  const std::uint64_t k = left.back();
  const bool is_matrix = right.size() > 1;
  if (k == 0 || k != (is_transposed || !is_matrix ? right.back() : right[right.size() - 2])) return std::nullopt;
  const auto m = static_cast<double>(left.size() > 1 ? left[left.size() - 2] : 1);
  const auto n = static_cast<double>(!is_matrix ? 1 : is_transposed ? right[right.size() - 2] : right.back());
  if (m == 0 || n == 0) return std::nullopt;
  const double result = std::max(elements_of(left) * n, elements_of(right) * m) / static_cast<double>(k);
  return OperatorShapes::Gemm{2 * result * static_cast<double>(k), result, {left, right}};
}

}  // namespace

OperatorShapes::OperatorShapes(const Origin& origin) {
  constexpr double largest_size = 1e18;
  for (const std::string& tensor : split(origin.input_shapes, ',')) {
    Sizes sizes;
    for (const std::string& text : split(std::string(trim(tensor)), 'x')) {
      if (const auto size = parse_number(text); size && *size >= 0 && *size < largest_size)
        sizes.push_back(static_cast<std::uint64_t>(*size));
    }
    if (!sizes.empty()) inputs.push_back(std::move(sizes));
  }
  const std::string& name = origin.operation;
  const bool adds = name == "aten::addmm" || name == "aten::baddbmm";
  const bool multiplies = adds || contains(Strings{"aten::linear", "aten::mm", "aten::bmm", "aten::matmul"}, name);
  const std::size_t first = adds && inputs.size() > 2 ? 1 : 0;
  if (multiplies && inputs.size() >= first + 2)
    gemm = gemm_of(inputs[first], inputs[first + 1], name == "aten::linear");
  // Both of attention's GEMMs are as large as that of the queries and the keys.
  if (name == "aten::scaled_dot_product_attention" && inputs.size() > 1) gemm = gemm_of(inputs[0], inputs[1], true);
}

std::size_t OperatorShapes::count_of(double elements) const {
  return static_cast<std::size_t>(std::count_if(
      inputs.begin(), inputs.end(), [elements](const Sizes& sizes) { return elements_of(sizes) == elements; }));
}

OperatorShapes::Sizes OperatorShapes::largest() const {
  const auto found = std::max_element(inputs.begin(), inputs.end(),
                                      [](const Sizes& a, const Sizes& b) { return elements_of(a) < elements_of(b); });
  return found != inputs.end() ? *found : Sizes();
}

double elements_of(const OperatorShapes::Sizes& sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), sizes.empty() ? 0.0 : 1.0,
                         [](double product, std::uint64_t size) { return product * static_cast<double>(size); });
}

std::string shape_text(const OperatorShapes::Sizes& sizes) {
  Strings texts;
  for (const std::uint64_t size : sizes) texts.push_back(concat(size));
  return join(texts, "x");
}

}  // namespace warpgauge
