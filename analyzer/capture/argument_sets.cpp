#include "capture/argument_sets.hpp"

#include "base/text.hpp"

namespace warpgauge {

bool ArgumentSets::are_alike(const Scalars& one, const Scalars& other) const {
  if (one.size() != other.size()) return false;
  for (std::size_t i = 0; i < one.size(); ++i) {
    if (one[i] != other[i] && values_[i].size() <= most_values) return false;
  }
  return true;
}

ArgumentSets::Match ArgumentSets::add(const Scalars& scalars) {
  if (const auto same = std::find(sets_.begin(), sets_.end(), scalars); same != sets_.end())
    return {static_cast<std::size_t>(same - sets_.begin())};
  values_.resize(std::max(values_.size(), scalars.size()));
  for (std::size_t i = 0; i < scalars.size(); ++i) {
    if (values_[i].size() <= most_values) add_once(values_[i], scalars[i]);
  }
  for (std::size_t set = sets_.size(); set-- > 0;) {
    if (are_alike(sets_[set], scalars)) return {set, false};
  }
  if (sets_.size() == most_sets) return {most_sets - 1, false};
  sets_.push_back(scalars);
  return {sets_.size() - 1};
}

}  // namespace warpgauge
