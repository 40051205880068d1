#include "collect/probes/round_schedule.hpp"

#include <cmath>
#include <iterator>
#include <map>

namespace warpgauge {
namespace {

// Asking CUPTI for the true number of passes would cost as much as a few of them.
constexpr double counters_per_pass = 4;
constexpr double passes_beyond_the_first_round = 8;

struct Group {
  Batch batch;
  double launches_ns = 0;  // in one pass

  [[nodiscard]] double cost() const {
    return batch_ns +
           std::ceil(static_cast<double>(batch.counters.size()) / counters_per_pass) * (pass_ns + launches_ns);
  }
};

Strings union_of(const Strings& a, const Strings& b) {
  Strings both;
  std::set_union(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(both));
  return both;
}

Group merged(Group into, const Group& other) {
  into.batch.counters = union_of(into.batch.counters, other.batch.counters);
  append(into.batch.launches, other.batch.launches);
  into.launches_ns += other.launches_ns;
  return into;
}

}  // namespace

bool rounds_pay(const std::vector<double>& kernel_ns) {
  constexpr double likely_clear = 2.0 / 3;
  double pass = pass_ns;
  for (const double kernel : kernel_ns) pass += launch_in_pass_ns + kernel;
  return likely_clear * passes_beyond_the_first_round * pass > batch_ns;
}

std::vector<Batch> schedule_round(const std::vector<Demand>& demands) {
  const auto most_first = [](const Strings& a, const Strings& b) {
    return a.size() != b.size() ? a.size() > b.size() : a < b;
  };
  std::map<Strings, Group, decltype(most_first)> alike;
  for (std::size_t i = 0; i < demands.size(); ++i) {
    if (demands[i].counters.empty()) continue;
    Group& group = alike[demands[i].counters];
    group = merged(std::move(group), {{{i}, demands[i].counters}, launch_in_pass_ns + demands[i].kernel_ns});
  }

  std::vector<Group> groups;
  for (const auto& entry : alike) {
    const Group& next = entry.second;
    const auto added_cost = [&next](const Group& group) { return merged(group, next).cost() - group.cost(); };
    const auto best = std::min_element(groups.begin(), groups.end(),
                                       [&](const Group& a, const Group& b) { return added_cost(a) < added_cost(b); });
    if (best != groups.end() && added_cost(*best) < next.cost()) {
      *best = merged(*best, next);
    } else {
      groups.push_back(next);
    }
  }
  std::vector<Batch> batches;
  for (Group& group : groups) {
    std::sort(group.batch.launches.begin(), group.batch.launches.end());
    batches.push_back(std::move(group.batch));
  }
  return batches;
}

}  // namespace warpgauge
