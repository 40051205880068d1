#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace stand_in {

inline auto counters =
    std::to_array<const char*>({"gpu__time_duration", "smsp__inst_executed", "stand_in__a", "stand_in__b",
                                "stand_in__c", "stand_in__d", "stand_in__e", "stand_in__sass_patched"});

// An image is a count of ranges or samples, and then the values of each by counter.
using Range = std::array<double, counters.size()>;

inline std::uint64_t& count_in(std::uint8_t* image) { return *reinterpret_cast<std::uint64_t*>(image); }

inline std::size_t size_of_image(std::size_t ranges) { return sizeof(std::uint64_t) + ranges * sizeof(Range); }

inline std::span<Range> ranges_in(std::span<std::uint8_t> image) {
  return {reinterpret_cast<Range*>(image.data() + sizeof(std::uint64_t)),
          (image.size() - sizeof(std::uint64_t)) / sizeof(Range)};
}

}  // namespace stand_in
