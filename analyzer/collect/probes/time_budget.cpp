#include "collect/probes/time_budget.hpp"

namespace warpgauge {

Problem TimeBudget::problem(const std::string& missing) const {
  return {ProblemCode::time_budget, concat(missing, " within the --time-budget of ", whole_, " s."),
          "Raise it, or select fewer launches."};
}

}  // namespace warpgauge
