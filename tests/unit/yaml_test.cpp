#include "definitions/yaml.hpp"

#include <random>

#include "base/error.hpp"
#include "definitions/catalog.hpp"
#include "unit/catch.hpp"

namespace warpgauge {

TEST_CASE("Damaged YAML is read, or refused with its place") {
  constexpr std::string_view syntax = ",[]{}:-&*!|>'\"#%? \t\n";
  const auto rules = embedded_files("rules/");
  REQUIRE_FALSE(rules.empty());
  std::mt19937 random(1);
  int refused = 0;
  for (const auto& [path, whole] : rules) {
    for (int attempt = 0; attempt < 10; ++attempt) {
      std::string text(whole.substr(random() % 2 == 0 ? 0 : random() % whole.size()));
      text[attempt % 2 == 0 ? 0 : random() % text.size()] = syntax[random() % syntax.size()];
      try {
        Yaml::parse(text, "file");
      } catch (const InputError& error) {
        ++refused;
        REQUIRE(std::string_view(error.what()).starts_with("file:"));
      }
    }
  }
  CHECK(refused > 0);
}

}  // namespace warpgauge
