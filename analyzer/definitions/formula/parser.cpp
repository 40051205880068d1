#include <array>
#include <map>
#include <utility>

#include "base/text.hpp"
#include "definitions/formula/formula.hpp"

namespace warpgauge {
namespace {

constexpr std::size_t max_nesting = 64;
constexpr std::size_t max_formula_terms = 1000;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool starts_name(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
bool continues_name(char c) { return starts_name(c) || is_digit(c) || c == '.'; }

}  // namespace

class FormulaParser {
 public:
  FormulaParser(Formula& formula, const Formula::Binder& bind)
      : text_(formula.text_), nodes_(formula.nodes_), bind_(bind) {}

  void parse() {
    const std::size_t root = parse_logic(Operation::any);
    if (peek() == '=') fail("use '==' to compare");
    if (peek() == '&' || peek() == '|') fail("use 'and' and 'or'");
    if (at_ < text_.size()) fail(concat("unexpected '", printable(text_.substr(at_, 12)), "'"));
    resolve_percent(root, Scale::share);
  }

 private:
  using Operation = Formula::Operation;
  using Node = Formula::Node;
  struct Function {
    Operation operation;
    std::size_t fewest, most;
  };

  [[noreturn]] void fail(const std::string& message) const { throw FormulaError(at_, message); }

  char peek() {
    while (at_ < text_.size() && contains(std::string_view(" \t\r\n"), text_[at_])) ++at_;
    return at_ < text_.size() ? text_[at_] : '\0';
  }

  bool accept(std::string_view token) {
    peek();
    const std::size_t end = at_ + token.size();
    if (lower(text_.substr(at_, token.size())) != token) return false;
    if (starts_name(token[0]) && end < text_.size() && continues_name(text_[end])) return false;
    at_ = end;
    return true;
  }

  std::size_t add(Node node) {
    for (const std::size_t operand : node.operands) node.depth = std::max(node.depth, nodes_[operand].depth + 1);
    if (node.depth > max_nesting)
      fail(concat("the formula applies more than ", max_nesting,
                  " operations one to the result of another; group a long sum or product with parentheses"));
    if (nodes_.size() >= max_formula_terms) fail(concat("the formula has more than ", max_formula_terms, " terms"));
    nodes_.push_back(std::move(node));
    return nodes_.size() - 1;
  }

  void resolve_percent(std::size_t index, Scale scale) {
    Node& node = nodes_[index];
    if (!std::exchange(node.unscaled_percent, false)) return;
    if (scale == Scale::other) {
      throw FormulaError(node.offset,
                         "it is unclear whether this percentage stands beside a share (0 to 1) or a CUPTI "
                         "percentage (0 to 100); write a plain number");
    }
    if (scale == Scale::share) node.number /= 100;
    node.scale = scale;
  }

  // Operands that are compared or added share one scale, which gives a percentage among them its meaning.
  Scale common_scale(const std::vector<std::size_t>& operands) {
    std::optional<Scale> scale;
    for (const std::size_t operand : operands) {
      const Node& node = nodes_[operand];
      if (node.operation != Operation::number) scale = !scale || *scale == node.scale ? node.scale : Scale::other;
    }
    for (const std::size_t operand : operands) resolve_percent(operand, scale.value_or(Scale::share));
    return scale.value_or(Scale::other);
  }

  // Rejects the comparison of a fraction (0 to 1) with a number above 1, which would always give the same result.
  void reject_share_beside_large_number(const std::vector<std::size_t>& sides) const {
    for (const auto& [share, other] : {std::pair{sides[0], sides[1]}, std::pair{sides[1], sides[0]}}) {
      const Node& number = nodes_[other];
      if (nodes_[share].at_most_one && number.operation == Operation::number && number.scale != Scale::share &&
          number.number > 1)
        throw FormulaError(number.offset, concat("this is compared with a share from 0 to 1; write ", number.number,
                                                 "% if you mean percent"));
    }
  }

  Scale product_scale(Operation operation, std::size_t left, std::size_t right) {
    resolve_percent(left, Scale::share);
    resolve_percent(right, Scale::share);
    const Node& a = nodes_[left];
    const Node& b = nodes_[right];
    const auto is_factor = [](const Node& node) { return node.scale == Scale::share; };
    if (operation == Operation::multiply) return is_factor(a) ? b.scale : (is_factor(b) ? a.scale : Scale::other);
    if (b.operation == Operation::number)
      return a.scale == Scale::percentage && b.number == 100 ? Scale::share : Scale::other;
    return a.scale == b.scale ? Scale::share : Scale::other;
  }

  std::size_t combine(Operation operation, std::vector<std::size_t> operands) {
    Node node{operation, std::move(operands)};
    const bool logical = operation >= Operation::all && operation <= Operation::invert;
    node.condition = operation >= Operation::less && operation <= Operation::invert;
    if (operation == Operation::multiply || operation == Operation::divide) {
      node.scale = product_scale(operation, node.operands[0], node.operands[1]);
    } else if (operation == Operation::choose) {
      resolve_percent(node.operands[0], Scale::other);
      node.scale = common_scale({node.operands[1], node.operands[2]});
      node.condition = nodes_[node.operands[1]].condition && nodes_[node.operands[2]].condition;
    } else if (logical) {
      for (const std::size_t operand : node.operands) resolve_percent(operand, Scale::other);
    } else {
      node.scale = common_scale(node.operands);
      if (node.condition) reject_share_beside_large_number(node.operands);
      const bool picks_one =
          operation == Operation::min || operation == Operation::max || operation == Operation::or_else;
      node.at_most_one = picks_one && node.scale == Scale::share &&
                         std::all_of(node.operands.begin(), node.operands.end(), [this](std::size_t operand) {
                           return nodes_[operand].at_most_one ||
                                  (nodes_[operand].operation == Operation::number && nodes_[operand].number <= 1);
                         });
      node.condition = node.condition || (operation == Operation::or_else && nodes_[node.operands[0]].condition);
    }
    return add(std::move(node));
  }

  std::size_t parse_logic(Operation operation) {
    std::vector<std::size_t> operands;
    do {
      operands.push_back(operation == Operation::any ? parse_logic(Operation::all) : parse_negation());
    } while (accept(operation == Operation::any ? "or" : "and"));
    return operands.size() == 1 ? operands[0] : combine(operation, std::move(operands));
  }

  template <class Parse>
  std::size_t nested(Parse parse_inner) {
    if (++nesting_ > max_nesting) fail(concat("the formula is nested more than ", max_nesting, " deep"));
    const std::size_t index = parse_inner();
    --nesting_;
    return index;
  }

  std::size_t parse_negation() {
    return accept("not") ? combine(Operation::invert, {nested([this] { return parse_negation(); })})
                         : parse_comparison();
  }

  std::optional<Operation> accept_comparison() {
    constexpr auto comparisons =
        std::to_array<std::pair<std::string_view, Operation>>({{"<=", Operation::less_equal},
                                                               {">=", Operation::greater_equal},
                                                               {"==", Operation::equal},
                                                               {"!=", Operation::not_equal},
                                                               {"<", Operation::less},
                                                               {">", Operation::greater}});
    for (const auto& [token, operation] : comparisons) {
      if (accept(token)) return operation;
    }
    return std::nullopt;
  }

  std::size_t parse_comparison() {
    const std::size_t left = parse_sum();
    const auto operation = accept_comparison();
    if (!operation) return left;
    const std::size_t result = combine(*operation, {left, parse_sum()});
    if (accept_comparison()) fail("comparisons cannot be chained; join two with 'and'");
    return result;
  }

  std::size_t parse_sum() {
    std::size_t left = parse_product();
    for (bool plus = false; (plus = accept("+")) || accept("-");) {
      left = combine(plus ? Operation::add : Operation::subtract, {left, parse_product()});
    }
    return left;
  }

  std::size_t parse_product() {
    std::size_t left = parse_term();
    for (bool times = false; (times = accept("*")) || accept("/");) {
      left = combine(times ? Operation::multiply : Operation::divide, {left, parse_term()});
    }
    return left;
  }

  std::size_t parse_term() {
    if (accept("-")) {
      const std::size_t operand = nested([this] { return parse_term(); });
      if (nodes_[operand].operation != Operation::number) return combine(Operation::negate, {operand});
      nodes_[operand].number = -nodes_[operand].number;
      return operand;
    }
    if (accept("(")) {
      const std::size_t inner = nested([this] { return parse_logic(Operation::any); });
      if (!accept(")")) fail("expected ')'");
      return inner;
    }
    const char first = peek();
    const std::size_t start = at_;
    const bool numeric = is_digit(first) || first == '.';
    if (!numeric && !starts_name(first)) fail("expected a number, a name or '('");
    const auto in_exponent = [&] {
      return numeric && (text_[at_] == '-' || text_[at_] == '+') && lower(text_.substr(at_ - 1, 1)) == "e";
    };
    while (at_ < text_.size() && (continues_name(text_[at_]) || in_exponent())) ++at_;
    const std::string word(text_.substr(start, at_ - start));
    if (!numeric) return accept("(") ? parse_call(word, start) : parse_name(word, start);
    const auto number = parse_number(word);
    if (!number) throw FormulaError(start, concat("'", word.substr(0, 40), "' is not a number"));
    return add_literal({*number, accept("%")}, start);
  }

  std::size_t add_literal(Literal literal, std::size_t start) {
    return add({.number = literal.number, .offset = start, .unscaled_percent = literal.percent});
  }

  std::size_t parse_name(const std::string& name, std::size_t start) {
    Formula::Binding binding;
    try {
      binding = bind_(name);
    } catch (const std::invalid_argument& error) {
      throw FormulaError(start, error.what());
    }
    if (binding.constant) return add_literal(*binding.constant, start);
    return add({.operation = Operation::slot,
                .slot = binding.slot,
                .offset = start,
                .length = name.size(),
                .scale = binding.scale,
                .at_most_one = binding.at_most_one});
  }

  std::size_t parse_call(const std::string& name, std::size_t start) {
    static const std::map<std::string, Function> functions{{"min", {Operation::min, 2, max_formula_terms}},
                                                           {"max", {Operation::max, 2, max_formula_terms}},
                                                           {"abs", {Operation::abs, 1, 1}},
                                                           {"ceil", {Operation::ceil, 1, 1}},
                                                           {"floor", {Operation::floor, 1, 1}},
                                                           {"sqrt", {Operation::sqrt, 1, 1}},
                                                           {"log2", {Operation::log2, 1, 1}},
                                                           {"if", {Operation::choose, 3, 3}},
                                                           {"or_else", {Operation::or_else, 2, 2}},
                                                           {"gcd", {Operation::gcd, 2, 2}},
                                                           {"mod", {Operation::mod, 2, 2}}};
    const auto found = functions.find(lower(name));
    if (found == functions.end()) {
      throw FormulaError(start,
                         concat("unknown function '", name, "'; the functions are ", join(keys_of(functions), ", ")));
    }
    std::vector<std::size_t> arguments;
    do {
      arguments.push_back(nested([this] { return parse_logic(Operation::any); }));
    } while (accept(","));
    if (!accept(")")) fail("expected ')'");
    const auto [operation, fewest, most] = found->second;
    if (arguments.size() < fewest || arguments.size() > most) {
      throw FormulaError(start,
                         concat("'", name, "' takes ", most > fewest ? "at least " : "", counted(fewest, "argument")));
    }
    return combine(operation, std::move(arguments));
  }

  std::string_view text_;
  std::vector<Node>& nodes_;
  const Formula::Binder& bind_;
  std::size_t at_ = 0;
  std::size_t nesting_ = 0;
};

Formula::Formula(std::string text, const Binder& bind) : text_(std::move(text)) { FormulaParser(*this, bind).parse(); }

}  // namespace warpgauge
