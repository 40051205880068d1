#pragma once

// The keys that decide whether two launches are of the same kernel, within a run and across runs.

#include "analysis/kernel/report.hpp"

namespace warpgauge {

// Sets each launch's `code`, which numbers the different binaries that share a kernel name and launch shape, and its
// `argument_set`, which numbers the different scalar arguments given to each binary.
void number_variants(std::vector<LaunchReport>& launches);

// The suffix that distinguishes binaries of the same name and launch shape: " [BLOCK=64, num_warps=4], code 2".
std::string code_label(const LaunchReport& launch);
// `code_label`, followed by the launch's argument set: ", argument set 2".
std::string variant_label(const LaunchReport& launch);

// The kernel's name without build hashes, followed by its launch shape and `code_label`.
std::string kernel_identity(const LaunchReport& launch);
// `kernel_identity` plus the argument set and the test that made the launch. `check` judges all launches that share
// this identity as one kernel.
std::string gate_identity(const LaunchReport& launch);
// `gate_identity` in the form that a baseline file stores: printable, and short enough for a YAML key.
std::string baseline_key(const LaunchReport& launch);

// Every way in which reports name the launch's kernel, so that a name copied from a report matches.
Strings spellings_of(const LaunchReport& launch);
// The spellings that no kernel of another name can match, from the least specific to the most.
Strings exact_spellings_of(const LaunchReport& launch);

// The components of a `baseline_key`.
struct KeyParts {
  explicit KeyParts(const std::string& key);
  std::string name, function, shape, settings, test;
  std::size_t code = 0, argument_set = 0;
};

}  // namespace warpgauge
