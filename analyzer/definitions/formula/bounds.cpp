// Evaluates formulas in interval arithmetic, to find out what is certain before all counters are measured.

#include "definitions/formula/bounds.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "definitions/formula/formula.hpp"

namespace warpgauge {
namespace {

constexpr Bounds any_number{-Bounds::unlimited, Bounds::unlimited};

Bounds truth(bool may_be_false, bool may_be_true) { return {may_be_false ? 0.0 : 1.0, may_be_true ? 1.0 : 0.0}; }

Bounds product(const Bounds& a, const Bounds& b) {
  const auto times = [](double x, double y) { return x == 0 || y == 0 ? 0 : x * y; };
  const auto [low, high] =
      std::minmax({times(a.low, b.low), times(a.low, b.high), times(a.high, b.low), times(a.high, b.high)});
  return {low, high};
}

// Assumes that a denominator is 0 only if the numerator is too, as in the rate of an event that never happened.
Bounds quotient(const Bounds& a, const Bounds& b) {
  Bounds result = b.low >= 0 ? product(a, {1 / b.high, 1 / std::abs(b.low)}) : any_number;
  if (b.may_be_false()) result.absences = Bounds::bit(Absence::nothing_to_measure);
  return result;
}

}  // namespace

Bounds Bounds::of(const Value& value) {
  return value.present() ? Bounds{value.number, value.number} : Bounds{.absences = bit(value.absence)};
}

void Bounds::widen(const Bounds& other) {
  *this = {std::min(low, other.low), std::max(high, other.high), absences | other.absences};
}

Bounds Formula::apply(Operation operation, const Bounds& a, const Bounds& b) {
  switch (operation) {
    case Operation::negate: return {-a.high, -a.low};
    case Operation::add: return {a.low + b.low, a.high + b.high};
    case Operation::subtract: return {a.low - b.high, a.high - b.low};
    case Operation::multiply: return product(a, b);
    case Operation::divide: return quotient(a, b);
    case Operation::less: return truth(a.high >= b.low, a.low < b.high);
    case Operation::less_equal: return truth(a.high > b.low, a.low <= b.high);
    case Operation::greater: return truth(a.low <= b.high, a.high > b.low);
    case Operation::greater_equal: return truth(a.low < b.high, a.high >= b.low);
    case Operation::equal: return truth(a.low != b.high || a.high != b.low, a.low <= b.high && b.low <= a.high);
    case Operation::not_equal: return apply(Operation::invert, apply(Operation::equal, a, b), b);
    case Operation::invert: return truth(a.may_be_true(), a.may_be_false());
    case Operation::min: return {std::min(a.low, b.low), std::min(a.high, b.high)};
    case Operation::max: return {std::max(a.low, b.low), std::max(a.high, b.high)};
    case Operation::abs: return {std::max({a.low, -a.high, 0.0}), std::max(-a.low, a.high)};
    case Operation::ceil:
    case Operation::floor: return {apply(operation, a.low, 0), apply(operation, a.high, 0)};
    case Operation::gcd:
    case Operation::mod: return {any_number.low, any_number.high, Bounds::bit(Absence::undefined)};
    default: return {any_number.low, any_number.high, a.low > 0 ? 0 : Bounds::bit(Absence::undefined)};
  }
}

Bounds Formula::bound_logic(const Node& node, const BoundsLookup& lookup) const {
  const bool is_and = node.operation == Operation::all;
  bool may_short_circuit = false;
  bool may_go_through = true;
  unsigned absences = 0;
  for (const std::size_t operand : node.operands) {
    const Bounds next = bounds(operand, lookup);
    if (is_and ? next.is_false() : next.is_true()) return truth(is_and, !is_and);
    may_short_circuit = may_short_circuit || (is_and ? next.may_be_false() : next.may_be_true());
    may_go_through = may_go_through && (is_and ? next.may_be_true() : next.may_be_false());
    absences |= next.absences;
  }
  Bounds result{.absences = absences};
  if (may_short_circuit) result.widen(truth(is_and, !is_and));
  if (may_go_through) result.widen(truth(!is_and, is_and));
  return result;
}

Bounds Formula::bounds(std::size_t index, const BoundsLookup& lookup) const {
  const Node& node = nodes_[index];
  if (node.operation == Operation::number) return {node.number, node.number};
  if (node.operation == Operation::slot) return lookup(node.slot);
  if (node.operation == Operation::all || node.operation == Operation::any) return bound_logic(node, lookup);

  Bounds result = bounds(node.operands[0], lookup);
  if (node.operation == Operation::choose) {
    const Bounds condition = std::exchange(result, {.absences = result.absences});
    if (condition.may_be_true()) result.widen(bounds(node.operands[1], lookup));
    if (condition.may_be_false()) result.widen(bounds(node.operands[2], lookup));
    return result;
  }
  if (node.operation == Operation::or_else) {
    const bool may_fall_back = (result.absences & Bounds::does_not_apply) != 0;
    result.absences &= ~Bounds::does_not_apply;
    if (may_fall_back) result.widen(bounds(node.operands[1], lookup));
    return result;
  }
  for (std::size_t i = node.operands.size() == 1 ? 0 : 1; i < node.operands.size(); ++i) {
    const Bounds next = i == 0 ? result : bounds(node.operands[i], lookup);
    const Bounds missing{.absences = result.absences | next.absences};
    result = result.may_be_number() && next.may_be_number() ? apply(node.operation, result, next) : Bounds();
    result.widen(missing);
  }
  return result;
}

}  // namespace warpgauge
