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
    other_test,  // the kernel's test has no entries; this is the same launch in another test
    other_code,  // the entry covers several binaries, so its time cannot be compared
    sibling,     // the entry is for other arguments, so only its list of findings applies
  };
  struct Counterpart {
    std::string key;
    Kind kind = Kind::same;
  };

  Pairing(const Baseline& baseline, const Report& report);

  std::map<std::string, Counterpart> counterparts;  // keyed by the kernel's `baseline_key`
  Strings vanished;  // entries whose kernels were not launched, although no filter excluded them
  // Entries that vanished and kernels that appeared in the same run. Any of these kernels may be one of the entries,
  // renamed.
  Strings doubtful_entries, doubtful_kernels;
};

}  // namespace warpgauge
