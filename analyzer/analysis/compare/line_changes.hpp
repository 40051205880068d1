#pragma once

#include "analysis/source/source_profile.hpp"

namespace warpgauge {

// The source lines whose cost differs most between two launches. An edit moves lines, so they are paired by their text.
struct LineChanges {
  struct Line {
    const Listing::Line* source = nullptr;  // of the later launch, if that has the line
    bool is_removed = false;                // only the earlier launch has it
    double before = 0, after = 0;
  };

  LineChanges() = default;
  LineChanges(const SourceProfile& before, double before_ns, const SourceProfile& after, double after_ns);

  // If both launches have PC samples, a line's cost is its share of them times the duration. Otherwise it is the line's
  // executed warp instructions.
  bool are_times = false;
  std::vector<Line> lines;  // the largest change first
};

}  // namespace warpgauge
