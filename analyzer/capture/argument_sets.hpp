#pragma once

#include <cstdint>
#include <vector>

namespace warpgauge {

// A number for each scalar among a launch's arguments. Only equality has a meaning.
using Scalars = std::vector<std::int64_t>;

// Tells launches of one kernel and shape apart by their scalar arguments, within a bound: an argument that has taken
// more than `most_values` is taken for a step counter or a seed, and is ignored from then on.
class ArgumentSets {
 public:
  static constexpr std::size_t most_values = 4;
  static constexpr std::size_t most_sets = 16;

  struct Match {
    std::size_t set = 0;  // numbered in order of appearance
    bool is_exact = true;
  };
  Match add(const Scalars& scalars);

 private:
  [[nodiscard]] bool are_alike(const Scalars& one, const Scalars& other) const;

  std::vector<Scalars> sets_;
  std::vector<Scalars> values_;  // that each argument has taken, up to one more than the bound
};

}  // namespace warpgauge
