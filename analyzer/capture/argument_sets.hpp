#pragma once

#include <cstdint>
#include <vector>

namespace warpgauge {

// One number for each scalar argument of a launch. The numbers can only be compared for equality.
using Scalars = std::vector<std::int64_t>;

// Groups the launches of one kernel and shape by their scalar arguments, into a bounded number of sets. An argument
// that has had more than `most_values` different values is assumed to be a step counter or a seed, and is ignored from
// then on.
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
  std::vector<Scalars> values_;  // the values seen for each argument, at most `most_values` + 1
};

}  // namespace warpgauge
