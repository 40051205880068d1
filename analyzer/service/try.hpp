#pragma once

#include <deque>

#include "analysis/compare/trial.hpp"
#include "capsule/capsule_file.hpp"
#include "run/capsules/capsule_runner.hpp"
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

// What one round of a Try has found.
struct Tried {
  Trial trial;
  std::vector<Path> source_files;  // the source, and the headers that it includes
  // The trial points into these.
  std::deque<Capture> captures{};
  std::deque<Diff> diffs{};
};

// Compiles variants of a capsule's kernel, runs them on its inputs, and compares their results and their speed with it.
// Its runner stays from one round to the next. Its functions throw Error if the request is bad or the capsule cannot
// be run. A variant that fails is only a row of the trial.
class Try {
 public:
  Try(TryRequest request, Settings settings);
  Try(const Try&) = delete;
  Try& operator=(const Try&) = delete;

  // Reads the source anew. `on_verdict` gets the results and times before the disassembly that explains them is done.
  std::unique_ptr<Tried> run_round(const std::function<void(const Trial&)>& on_verdict = {});

 private:
  void compare(const Capture& all, const std::vector<std::size_t>& rows, Tried& tried) const;

  TryRequest request_;
  Settings settings_;
  CapsuleFile file_;
  std::vector<TriedVariant> variants_;
  Catalog catalog_;
  Contents contents_;
  CodeLibrary code_;
  std::optional<CapsuleRunner> runner_;
  std::optional<Profile> profile_;
};

}  // namespace warpgauge
