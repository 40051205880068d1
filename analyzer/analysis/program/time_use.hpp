#pragma once

#include "analysis/program/sampled.hpp"

namespace warpgauge {

// Time that went one way, and who is to blame for it.
struct TimeUse {
  struct Culprit {
    double ns = 0;
    const Work* work = nullptr;  // one that it held up
  };
  double ns = 0;
  std::uint64_t count = 0;
  std::map<std::string, Culprit> culprits;
  bool is_gap = false;  // the GPU was idle, for another reason than set-up

  void add(double time, const std::string& culprit = "", const Work* work = nullptr);
  // There must be one.
  [[nodiscard]] const std::pair<const std::string, Culprit>& main_culprit() const;
};

// By the NAME of program__NAME_time and program__NAME_count. What the traces cannot tell is left out.
using TimeUses = std::map<std::string, TimeUse>;
TimeUses find_time_uses(const Catalog& catalog, const std::vector<DeviceWork>& devices,
                        std::span<const SampledSeries> series);

// "copy host to device (pageable)"
std::string copy_title(const Work& work);
// "train.py:12", or "".
std::string line_of(const Origin& origin);

}  // namespace warpgauge
