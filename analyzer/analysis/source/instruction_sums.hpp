#pragma once

#include <map>
#include <vector>

#include "analysis/source/listing.hpp"

namespace warpgauge {

class SourceProfile;

// The value of a `sum_over_instructions` metric, and where it comes from.
struct InstructionSum {
  Value total = Value::of(0);
  std::vector<std::pair<std::size_t, double>> by_row;  // only the instructions with a non-zero contribution
  std::map<std::size_t, double> by_line;
};

// Evaluates all `sum_over_instructions` metrics over the executed instructions. The result is keyed by metric name.
std::map<std::string, InstructionSum> instruction_sums(const Catalog& catalog, const SourceProfile& source);

}  // namespace warpgauge
