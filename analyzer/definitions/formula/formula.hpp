#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "definitions/formula/bounds.hpp"

namespace warpgauge {

class FormulaError : public std::runtime_error {
 public:
  FormulaError(std::size_t at, const std::string& message) : std::runtime_error(message), offset(at) {}
  std::size_t offset;
};

// A number as people write it: 0.6, 60%, 1e-3.
struct Literal {
  double number = 0;
  bool percent = false;

  static std::optional<Literal> parse(std::string_view text);
};

// How a literal such as "60%" is read next to a value: as 0.6 beside a `share`, or as 60 beside a `percentage`.
enum class Scale { other, share, percentage };

// Arithmetic with three-valued logic: a comparison with a missing value is missing, not false.
class Formula {
 public:
  // What a name stands for: a constant, or else a slot, which is an index that `evaluate` passes to its Lookup.
  struct Binding {
    std::optional<Literal> constant;
    std::size_t slot = 0;
    Scale scale = Scale::other;
    bool at_most_one = false;
  };
  // May throw std::invalid_argument, which becomes a FormulaError at the name.
  using Binder = std::function<Binding(const std::string&)>;
  using Lookup = std::function<const Value&(std::size_t)>;
  using BoundsLookup = std::function<Bounds(std::size_t)>;

  Formula() = default;
  // Throws FormulaError.
  Formula(std::string text, const Binder& bind);

  [[nodiscard]] Value evaluate(const Lookup& lookup) const { return evaluate(nodes_.size() - 1, lookup); }
  [[nodiscard]] Bounds bounds(const BoundsLookup& lookup) const { return bounds(nodes_.size() - 1, lookup); }
  [[nodiscard]] bool empty() const { return nodes_.empty(); }
  [[nodiscard]] bool is_condition() const { return nodes_.back().condition; }
  [[nodiscard]] const std::string& text() const { return text_; }
  // The slots that the formula uses, in order of first use.
  [[nodiscard]] std::vector<std::size_t> slots() const;
  // The text with each slot's name replaced.
  [[nodiscard]] std::string filled_in(const std::function<std::string(std::size_t)>& text_of) const;

 private:
  friend class FormulaParser;
  // clang-format off
  enum class Operation {
    number, slot, negate, add, subtract, multiply, divide, less, less_equal, greater, greater_equal, equal, not_equal,
    all, any, invert, min, max, abs, ceil, floor, sqrt, log2, gcd, mod, choose, or_else,
  };
  // clang-format on
  struct Node {
    Operation operation = Operation::number;
    std::vector<std::size_t> operands;
    double number = 0;
    std::size_t slot = 0;
    std::size_t offset = 0, length = 0;
    std::size_t depth = 1;
    Scale scale = Scale::other;
    bool unscaled_percent = false;
    bool condition = false;
    bool at_most_one = false;
  };

  [[nodiscard]] Value evaluate(std::size_t index, const Lookup& lookup) const;
  [[nodiscard]] Value evaluate_logic(const Node& node, const Lookup& lookup) const;
  static double apply(Operation operation, double a, double b);
  [[nodiscard]] Bounds bounds(std::size_t index, const BoundsLookup& lookup) const;
  [[nodiscard]] Bounds bound_logic(const Node& node, const BoundsLookup& lookup) const;
  static Bounds apply(Operation operation, const Bounds& a, const Bounds& b);

  std::string text_;
  std::vector<Node> nodes_;  // operands before their operation
};

}  // namespace warpgauge
