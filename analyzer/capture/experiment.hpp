#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace warpgauge {

// A launch that was timed with one change, in turns with the unchanged launch.
struct Experiment {
  std::string change;                      // the name of its definition
  std::vector<std::uint32_t> offsets;      // of the kernel's instructions that were changed
  bool is_one_line = false;                // of the instructions that the definition chooses, only one source line's
  std::vector<double> timings, unchanged;  // nanoseconds
  std::string problem;                     // why it has no timings
  bool has_faulted = false;                // or has hung

  [[nodiscard]] bool is_same_as(const Experiment& other) const {
    return change == other.change && is_one_line == other.is_one_line && (!is_one_line || offsets == other.offsets);
  }
};

// A new instruction for an offset in the kernel.
struct Patch {
  std::uint32_t offset = 0;
  std::uint64_t low = 0, high = 0;
};

// What the runner needs to make an experiment.
struct PlannedExperiment {
  Experiment record;     // with a problem, it is only to be recorded
  std::string module{};  // identifies the cubin that it was planned for
  std::vector<Patch> patches{};
  std::string ptx{};              // to compile in place of the cubin
  std::optional<int> carveout{};  // percent
  bool warms_l2 = false;

  // Otherwise its result is garbage, or that of the unchanged kernel.
  [[nodiscard]] bool must_give_the_result() const { return !ptx.empty() || carveout; }
};

}  // namespace warpgauge
