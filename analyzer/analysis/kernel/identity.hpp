#pragma once

// What makes launches the same kernel, within a run and across runs.

#include "analysis/kernel/report.hpp"

namespace warpgauge {

// Numbers the compiled codes of each kernel and shape, and the sets of arguments of each of those.
void number_variants(std::vector<LaunchReport>& launches);

// The suffix that tells compiled codes of one name and shape apart: " [BLOCK=64, num_warps=4], code 2".
std::string code_label(const LaunchReport& launch);
// The same, with its arguments: ", argument set 2".
std::string variant_label(const LaunchReport& launch);

// Its name without build hashes, its launch shape and its code label.
std::string kernel_identity(const LaunchReport& launch);
// What the gate judges as one: with its set of arguments, and the test that launched it.
std::string gate_identity(const LaunchReport& launch);
// That as a baseline holds it: printable, and cut to a length that YAML allows in a key.
std::string baseline_key(const LaunchReport& launch);

// Every way in which reports name the launch's kernel, so that a name copied from a report matches.
Strings spellings_of(const LaunchReport& launch);
// The spellings that no kernel of another name can match, from the least specific to the most.
Strings exact_spellings_of(const LaunchReport& launch);

// A baseline key, taken apart.
struct KeyParts {
  explicit KeyParts(const std::string& key);
  std::string name, function, shape, settings, test;
  std::size_t code = 0, argument_set = 0;
};

}  // namespace warpgauge
