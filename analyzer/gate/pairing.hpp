#pragma once

#include "gate/baseline.hpp"

namespace warpgauge {

// Which entry of a baseline each kernel of a run is judged against.
struct Pairing {
  // From the closest to the loosest.
  enum class Kind {
    same,
    other_shape,
    other_name,  // renamed, or with other template arguments
    other_test,  // its test has no entries, and this one is of the same launch
    other_code,  // the entry stands for several compiled codes, so its time is none of theirs
    sibling,     // the entry is of other arguments, and tells only which findings are known
  };
  struct Counterpart {
    std::string key;
    Kind kind = Kind::same;
  };

  Pairing(const Baseline& baseline, const Report& report);

  std::map<std::string, Counterpart> counterparts;  // by the kernel's key
  Strings vanished;                                 // entries whose kernel this run would have shown
  // Where kernels have both vanished and appeared, any of them may have been renamed.
  Strings doubtful_entries, doubtful_kernels;
};

}  // namespace warpgauge
