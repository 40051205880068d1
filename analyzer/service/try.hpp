#pragma once

#include <deque>

#include "analysis/compare/trial.hpp"
#include "service/diff.hpp"

namespace warpgauge {

struct TryRequest {
  Path capsule, source;
  std::string kernel;  // by default, the one that stands for the capsule's
  // Every combination of these is a variant.
  std::vector<std::pair<std::string, Strings>> defines;
  Strings grids, blocks, shared_sizes;  // formulas, with an x between a shape's dimensions; by default, the capsule's
  Strings compiler_flags;
  Tolerance tolerance;
  Strings rule_folders;
};

// Compiles variants of a capsule's kernel, runs them on its inputs, and compares their results and their speed with it.
class Try {
 public:
  // Throws Error if the request is bad or the capsule cannot be run. A variant that fails is only a row of the trial.
  Try(const TryRequest& request, const Settings& settings);
  Try(const Try&) = delete;
  Try& operator=(const Try&) = delete;

  Trial trial;
  std::vector<Path> source_files;  // the source, and the headers that it includes

 private:
  std::deque<Capture> captures_;
  std::deque<Diff> diffs_;
};

}  // namespace warpgauge
