#pragma once

#include "analysis/program/sampled.hpp"

namespace warpgauge {

// One stretch of a use of time.
struct TimePlace {
  std::uint64_t start = 0, end = 0;
  const Work* work = nullptr;  // what ran; in a gap, what runs next
  // In a gap, the API call or NVTX range in which the host spent it; null if none did.
  const Event* host = nullptr;
  bool was_queued = false;  // in a gap: the host had already asked for `work`

  [[nodiscard]] std::uint64_t length() const { return end - start; }
};
inline constexpr std::size_t most_time_places = 10000;
// Leaves the `most` longest places, the longest first.
void keep_longest(std::vector<TimePlace>& places, std::size_t most);

// The time in one category, such as gaps due to synchronisation, and the calls, copies or kernels that caused it.
struct TimeUse {
  struct Culprit {
    double ns = 0;
    const Work* work = nullptr;  // an example of the work that was delayed
  };
  double ns = 0;
  std::uint64_t count = 0;
  std::map<std::string, Culprit> culprits;
  std::vector<TimePlace> places;  // include the `most_time_places` longest; none for the GPU's work as a whole
  bool is_gap = false;            // the GPU was idle, for a reason other than set-up

  void add(double time, const std::string& culprit = "", const Work* work = nullptr);
  void add_place(const TimePlace& place);
  // The culprit with the most time. `culprits` must not be empty.
  [[nodiscard]] const std::pair<const std::string, Culprit>& main_culprit() const;
};

// Keyed by the NAME in program__NAME_time and program__NAME_count. Categories that the traces do not determine are
// absent.
using TimeUses = std::map<std::string, TimeUse>;
TimeUses find_time_uses(const Catalog& catalog, const std::vector<DeviceWork>& devices,
                        std::span<const SampledSeries> series);

// "copy host to device (pageable)"
std::string copy_title(const Work& work);
// "train.py:12", or "".
std::string line_of(const Origin& origin);

}  // namespace warpgauge
