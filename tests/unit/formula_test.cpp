#include "definitions/formula/formula.hpp"

#include <array>
#include <random>

#include "base/text.hpp"
#include "sass/control_flow.hpp"
#include "unit/catch.hpp"

namespace warpgauge {
namespace {

Value value_of_formula(const std::string& text) {
  static const Strings names{"share", "percent", "count", "unmeasured", "absent"};
  static const std::array values{Value::of(0.7), Value::of(70), Value::of(3),
                                 Value::missing(Absence::not_collected, "unmeasured"),
                                 Value::missing(Absence::not_on_chip, "absent")};
  const Formula formula(text, [](const std::string& name) {
    const auto slot = static_cast<std::size_t>(std::find(names.begin(), names.end(), name) - names.begin());
    if (slot == names.size()) throw std::invalid_argument("unknown");
    return Formula::Binding{std::nullopt, slot,
                            std::array{Scale::share, Scale::percentage, Scale::other}[std::min<std::size_t>(slot, 2)]};
  });
  return formula.evaluate([](std::size_t slot) -> const Value& { return values[slot]; });
}

// A random formula with its value, worked out apart from the parser.
std::pair<std::string, double> random_formula(std::mt19937& random, int depth) {
  if (depth == 0) {
    const double number = static_cast<double>(random() % 9) + 1;
    return {number_text(number), number};
  }
  const auto [a, x] = random_formula(random, depth - 1);
  const auto [b, y] = random_formula(random, static_cast<int>(random() % depth));
  switch (random() % 5) {
    case 0: return {concat('(', a, " - ", b, ')'), x - y};
    case 1: return {concat('(', a, " + ", b, " * 2)"), x + y * 2};
    case 2: return {concat("max(", a, ", -", b, ')'), std::max(x, -y)};
    case 3: return {concat('(', a, " / 4 / 2)"), x / 4 / 2};
    default: return {concat("if(not ", a, " < ", b, ", 1, 2)"), x < y ? 2 : 1};
  }
}

}  // namespace

TEST_CASE("gcd and mod") {
  CHECK(value_of_formula("gcd(12, 32)").number == 4);
  CHECK(value_of_formula("mod(-1, 32)").number == 31);
  for (const char* text : {"gcd(1.5, 3)", "gcd(1e300, 2)", "mod(3, 0)"}) CHECK_FALSE(value_of_formula(text).present());
}

TEST_CASE("Random formulas have their arithmetic value") {
  std::mt19937 random(1);
  for (int i = 0; i < 500; ++i) {
    const auto [text, expected] = random_formula(random, 5);
    INFO(text);
    REQUIRE(value_of_formula(text).number == expected);
  }
}

TEST_CASE("Logic has three values") {
  CHECK(value_of_formula("unmeasured > 1").absence == Absence::not_collected);
  CHECK(value_of_formula("not unmeasured > 1").absence == Absence::not_collected);
  CHECK(value_of_formula("unmeasured > 1 and count < 1").is_false());
  CHECK(value_of_formula("unmeasured > 1 or count > 1").is_true());
  CHECK(value_of_formula("unmeasured > 1 and absent > 1").absence == Absence::not_on_chip);
  CHECK(value_of_formula("absent > 1 or unmeasured > 1").absence == Absence::not_collected);
  CHECK(value_of_formula("unmeasured > 1 or absent > 1").absence == Absence::not_collected);
  CHECK(value_of_formula("or_else(absent, 2)").number == 2);
  CHECK_FALSE(value_of_formula("or_else(unmeasured, 2)").present());
}

TEST_CASE("No finite result is missing, and never zero") {
  CHECK(value_of_formula("0 / 0").absence == Absence::nothing_to_measure);
  for (const char* text : {"1 / 0", "sqrt(-1)", "log2(0)", "1e308 * 10"})
    CHECK(value_of_formula(text).absence == Absence::undefined);
}

TEST_CASE("A percentage takes the scale of what it stands beside") {
  CHECK(value_of_formula("share > 60% and share < 80%").is_true());
  CHECK(value_of_formula("percent > 60% and percent < 80%").is_true());
  CHECK(value_of_formula("percent / 100 > 60% and count > 50% * 4").is_true());
  CHECK_THROWS_AS(value_of_formula("count > 60%"), FormulaError);
  CHECK_THROWS_AS(value_of_formula("share + percent > 60%"), FormulaError);
}

TEST_CASE("Malformed formulas are refused") {
  for (const char* text : {"", "1 +", "(1", "1 2", "1 < 2 < 3", "a = 1", "min(1)", "nope(1)", "1.2.3", "1 && 1"}) {
    INFO(text);
    CHECK_THROWS_AS(value_of_formula(text), FormulaError);
  }
}

TEST_CASE("A scoreboard's producer is found around a loop, and not past an earlier wait") {
  const auto control = [](unsigned writes, unsigned waits) { return writes << 5U | 7U << 8U | waits << 11U; };
  FunctionCode function;
  function.instructions = {{0, "LDG.E R0, [R2]", control(2, 0)},
                           {16, "FADD R0, R0, R0", control(7, 4)},
                           {32, "FADD R1, R1, R0", control(7, 4), ".L_x_0"},
                           {48, "LDS R0, [R3]", control(2, 0)},
                           {64, "@P0 BRA `(.L_x_0)", control(7, 0)},
                           {80, "EXIT", control(7, 0)}};
  const auto producers = ControlFlow(function).producers_of(2);
  REQUIRE(producers.size() == 1);
  CHECK(producers[0].instruction == 3);
  CHECK(ControlFlow(function).blocks().size() == 3);
}

}  // namespace warpgauge
