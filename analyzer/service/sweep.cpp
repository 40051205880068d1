#include "service/sweep.hpp"

#include <cmath>

namespace warpgauge {
namespace {

using Numbers = std::map<std::string, double>;

std::uint32_t count_of(const std::string& formula, const Numbers& names, const char* option, double least) {
  const auto bind = [&names](const std::string& name) -> Formula::Binding {
    if (!names.contains(name))
      throw std::invalid_argument(concat("'", name, "' is none of ", join(keys_of(names), ", ")));
    return {.constant = Literal{names.at(name)}};
  };
  try {
    const Value value = Formula(formula, bind).evaluate(nullptr);
    if (value.present() && value.number >= least && value.number <= INT32_MAX &&
        value.number == std::floor(value.number))
      return static_cast<std::uint32_t>(value.number);
  } catch (const FormulaError& error) {
    throw InputError(concat(option, " '", formula, "': ", error.what()));
  }
  throw InputError(
      concat(option, " '", formula, "' must give a whole number of at least ", least, "; ceil() rounds up"));
}

Dim3 dimensions_of(const std::string& text, const Numbers& names, const char* option) {
  const Strings formulas = split_outside_parentheses(text, 'x');
  Dim3 dimensions{1, 1, 1};
  if (formulas.size() > dimensions.size())
    throw InputError(concat(option, " '", text, "' has more than three dimensions"));
  for (std::size_t i = 0; i < formulas.size(); ++i) dimensions.at(i) = count_of(formulas[i], names, option, 1);
  return dimensions;
}

void name_dimensions(const char* prefix, const Dim3& dimensions, Numbers& names) {
  for (std::size_t i = 0; i < dimensions.size(); ++i) names[concat(prefix, "xyz"[i])] = dimensions.at(i);
}

// What a formula can use: the defines that are numbers, and the variant's shape as far as it is chosen.
Numbers names_for(const TriedVariant& variant) {
  Numbers names;
  for (const auto& [name, text] : variant.defines) {
    if (const auto number = parse_number(text)) names[name] = *number;
  }
  name_dimensions("block_", variant.shape.block, names);
  name_dimensions("grid_", variant.shape.grid, names);
  return names;
}

}  // namespace

Strings split_outside_parentheses(const std::string& text, char separator) {
  Strings parts{""};
  int depth = 0;
  char previous = ' ';
  for (const char sign : text) {
    depth += int{sign == '('} - int{sign == ')'};
    const bool is_in_name = sign == 'x' && (std::islower(static_cast<unsigned char>(previous)) != 0 || previous == '_');
    sign == separator&& depth == 0 && !is_in_name ? parts.push_back("") : parts.back().push_back(sign);
    previous = sign;
  }
  return parts;
}

std::vector<TriedVariant> variants_of(const TryRequest& request, const KernelShape& original) {
  constexpr std::size_t most_variants = 255;  // with the capsule's own code, as many as share their passes
  std::vector<TriedVariant> variants{{.shape = original}};
  const auto sweep = [&](const Strings& values, auto apply) {
    if (values.empty()) return;
    if (variants.size() * values.size() > most_variants)
      throw InputError(concat("these options give more than ", most_variants, " variants; try fewer at a time"));
    for (const TriedVariant& earlier : std::exchange(variants, {})) {
      for (const auto& value : values) apply(variants.emplace_back(earlier), value);
    }
  };
  for (const auto& define : request.defines)
    sweep(define.second,
          [&](TriedVariant& variant, const std::string& value) { variant.defines.emplace_back(define.first, value); });
  sweep(request.blocks, [](TriedVariant& variant, const std::string& text) {
    variant.shape.block = dimensions_of(text, names_for(variant), "--block");
  });
  sweep(request.grids, [](TriedVariant& variant, const std::string& text) {
    variant.shape.grid = dimensions_of(text, names_for(variant), "--grid");
  });
  sweep(request.shared_sizes, [](TriedVariant& variant, const std::string& text) {
    variant.shape.dynamic_shared = count_of(text, names_for(variant), "--shared", 0);
  });
  return variants;
}

}  // namespace warpgauge
