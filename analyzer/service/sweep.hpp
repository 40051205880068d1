#pragma once

#include "service/try.hpp"

namespace warpgauge {

// Every combination of the request's defines and shapes, the last option changing fastest. Throws InputError.
std::vector<TriedVariant> variants_of(const TryRequest& request, const KernelShape& original);

// The parts of a text between the separators that stand outside parentheses.
Strings split_outside_parentheses(const std::string& text, char separator);

}  // namespace warpgauge
