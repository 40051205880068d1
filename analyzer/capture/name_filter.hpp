#pragma once

#include "base/pattern.hpp"
#include "capture/selection.hpp"

namespace warpgauge {

// A selection's -k and --exclude. Throws InputError for a bad regex.
class NameFilter {
 public:
  explicit NameFilter(const Selection& selection)
      : base_(selection.name_base),
        include_(selection.include.begin(), selection.include.end()),
        exclude_(selection.exclude.begin(), selection.exclude.end()) {}

  [[nodiscard]] bool matches(const std::string& mangled) const {
    const KernelName name(mangled);
    const auto found = [&](const Pattern& pattern) { return pattern.found_in(name.in(base_)); };
    return (include_.empty() || std::any_of(include_.begin(), include_.end(), found)) &&
           std::none_of(exclude_.begin(), exclude_.end(), found);
  }

 private:
  NameBase base_;
  std::vector<Pattern> include_, exclude_;
};

}  // namespace warpgauge
