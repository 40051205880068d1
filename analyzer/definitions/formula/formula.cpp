#include "definitions/formula/formula.hpp"

#include <cmath>
#include <numeric>

#include "base/text.hpp"

namespace warpgauge {

std::optional<Literal> Literal::parse(std::string_view text) {
  text = trim(text);
  const bool percent = text.ends_with('%');
  if (percent) text = trim(text.substr(0, text.size() - 1));
  if (text.starts_with('+')) text.remove_prefix(1);
  const auto number = parse_number(text);
  return number ? std::optional(Literal{*number, percent}) : std::nullopt;
}

std::vector<std::size_t> Formula::slots() const {
  std::vector<std::size_t> used;
  for (const Node& node : nodes_) {
    if (node.operation == Operation::slot && !contains(used, node.slot)) used.push_back(node.slot);
  }
  return used;
}

std::string Formula::filled_in(const std::function<std::string(std::size_t)>& text_of) const {
  std::string text;
  std::size_t copied = 0;
  for (const Node& node : nodes_) {
    if (node.operation != Operation::slot) continue;
    text += text_.substr(copied, node.offset - copied) + text_of(node.slot);
    copied = node.offset + node.length;
  }
  return text + text_.substr(copied);
}

double Formula::apply(Operation operation, double a, double b) {
  switch (operation) {
    case Operation::negate: return -a;
    case Operation::add: return a + b;
    case Operation::subtract: return a - b;
    case Operation::multiply: return a * b;
    case Operation::divide: return a / b;
    case Operation::less: return static_cast<double>(a < b);
    case Operation::less_equal: return static_cast<double>(a <= b);
    case Operation::greater: return static_cast<double>(a > b);
    case Operation::greater_equal: return static_cast<double>(a >= b);
    case Operation::equal: return static_cast<double>(a == b);
    case Operation::not_equal: return static_cast<double>(a != b);
    case Operation::invert: return static_cast<double>(a == 0);
    case Operation::min: return std::min(a, b);
    case Operation::max: return std::max(a, b);
    case Operation::abs: return std::abs(a);
    case Operation::ceil: return std::ceil(a);
    case Operation::floor: return std::floor(a);
    case Operation::sqrt: return std::sqrt(a);
    case Operation::log2: return std::log2(a);
    case Operation::mod: return a - b * std::floor(a / b);
    case Operation::gcd:
      if (a != std::floor(a) || b != std::floor(b) || std::max(std::abs(a), std::abs(b)) > 0x1p53) return NAN;
      return static_cast<double>(std::gcd(static_cast<std::int64_t>(a), static_cast<std::int64_t>(b)));
    default: throw std::logic_error("not an arithmetic operation");
  }
}

// One false operand decides an `and`, and one true operand decides an `or`, even if other operands are missing.
Value Formula::evaluate_logic(const Node& node, const Lookup& lookup) const {
  const bool is_and = node.operation == Operation::all;
  Value result = Value::of(is_and ? 1 : 0);
  for (const std::size_t operand : node.operands) {
    Value value = evaluate(operand, lookup);
    if (is_and ? value.is_false() : value.is_true()) return Value::of(is_and ? 0 : 1);
    // In an `or`, an operand that could still be measured takes precedence over one that does not apply.
    const bool outranks = is_and || value.does_not_apply() == result.does_not_apply()
                              ? value.absence > result.absence
                              : result.present() || !value.does_not_apply();
    if (!value.present() && outranks) result = value;
  }
  return result;
}

Value Formula::evaluate(std::size_t index, const Lookup& lookup) const {
  const Node& node = nodes_[index];
  if (node.operation == Operation::number) return Value::of(node.number);
  if (node.operation == Operation::slot) return lookup(node.slot);
  if (node.operation == Operation::all || node.operation == Operation::any) return evaluate_logic(node, lookup);

  Value result = evaluate(node.operands[0], lookup);
  if (node.operation == Operation::choose)
    return result.present() ? evaluate(node.operands[result.is_true() ? 1 : 2], lookup) : result;
  if (node.operation == Operation::or_else)
    return result.does_not_apply() ? evaluate(node.operands[1], lookup) : result;
  if (node.operands.size() == 1 && result.present()) result.number = apply(node.operation, result.number, 0);
  for (std::size_t i = 1; i < node.operands.size(); ++i) {
    const Value next = evaluate(node.operands[i], lookup);
    if (!result.present() || !next.present()) {
      if (next.absence > result.absence) result = next;
    } else if (node.operation == Operation::divide && next.number == 0) {
      return result.number == 0 ? Value::missing(Absence::nothing_to_measure, "the kernel did none of this")
                                : Value::missing(Absence::undefined, "division by zero");
    } else {
      result.number = apply(node.operation, result.number, next.number);
    }
  }
  return std::isfinite(result.number) ? result
                                      : Value::missing(Absence::undefined, "the result is not a finite number");
}

}  // namespace warpgauge
