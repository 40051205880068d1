#include "collect/probes/results.hpp"

#include <cmath>
#include <numeric>

namespace warpgauge {

void set_counters(Launch& launch, const Values& values) {
  for (std::size_t i = 0; i < values.numbers.size(); ++i) {
    const std::string& name = (*values.names)[i];
    if (!std::isnan(values.numbers[i]) || !name.ends_with(".sum")) continue;  // a ratio may lack a divisor
    launch.fail(Status::partial, {ProblemCode::pass_lost,
                                  concat("CUPTI returned no value for ", name,
                                         ": it lost a pass, or this is a MIG instance that shares the unit."),
                                  ""});
    break;
  }
  launch.counters.merge(values);
}

Problem no_instruction_counts() {
  return {ProblemCode::no_instruction_counts, "CUPTI's SASS metrics returned no records.", ""};
}

std::uint64_t total_of(const InstructionTable& table) {
  std::uint64_t total = 0;
  for (const auto& row : table.rows) total = std::accumulate(row.values.begin(), row.values.end(), total);
  return total;
}

}  // namespace warpgauge
