#include "definitions/formula/formula.hpp"

#include <cmath>
#include <cstdint>
#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data,
                                      std::size_t size) {  // NOLINT(readability-identifier-naming)
  using namespace warpgauge;
  static const Value known = Value::of(2);
  try {
    const Formula formula({data, data + size}, [](const std::string& name) {
      return Formula::Binding{{}, 0, static_cast<Scale>(name.size() % 3)};
    });
    if (!std::isfinite(formula.evaluate([](std::size_t) -> const Value& { return known; }).number)) std::abort();
  } catch (const FormulaError&) {
    return 0;
  }
  return 0;
}
